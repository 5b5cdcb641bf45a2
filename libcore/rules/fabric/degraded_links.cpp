#include <algorithm>
#include <bit>

#include "analysis/share.hpp"
#include "model/fabric/naming.hpp"
#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/past.hpp"

namespace rdmakit {

// Links that are narrower or slower than they should be.
namespace {

/// What says that the link should be better: what both ends have enabled, its past, or its switch's other
/// cables.
enum class Basis { enabled, earlier, peers };

/// A better rate that the link should have, and why.
struct Shortfall {
  LinkRate due;
  Basis basis;
  Severity severity = Severity::warning;
  NodeRef compared_on;  ///< The switch whose other cables are better.
  LinkRate rate;
};

Sentences word_degraded(const Finding& finding) {
  const auto& [due, basis, severity, compared_on, rate] = finding.detail_as<Shortfall>();
  const std::string reason = basis == Basis::enabled ? "Both ends have enabled"
                             : basis == Basis::earlier
                                 ? "It used to run at"
                                 : fmt::format("Similar links of {} run at", node_text(compared_on));
  return {fmt::format("It runs at {} ({} Gb/s). {} {} ({} Gb/s).", rate.text(), rate.gbps(), reason,
                      due.text(), due.gbps()),
          finding.is_harmless()    ? "Nothing, if it was split or slowed on purpose."
          : rate.width < due.width ? "Not all lanes came up. Reseat the cable; if it stays slow, replace it."
                                   : ""};
}

constexpr Rule link_degraded_rule{
    .name = "link_degraded",
    .kind = FindingKind::degraded,
    .fires =
        "A link has fewer lanes or a lower speed than both ends have enabled, than it had before, or than "
        "the other links from its switch to the same model of node. It is info where that looks deliberate.",
    .matters = "A job runs at the pace of its slowest link.",
    .advice = "Check that the cable is rated for that speed and both ports allow it; then reseat it.",
    .word = word_degraded,
};

bool is_below(LinkRate rate, LinkRate other) {
  return rate.width <= other.width && rate.speed <= other.speed && rate != other;
}

std::optional<Shortfall> below_what_is_enabled(const Link& link, LinkRate rate) {
  // Many ports enable 8X and 12X that no cable of theirs could carry.
  constexpr unsigned up_to_4x = 0b11111;
  const unsigned widths = link.near->abilities.enabled_widths & link.far->abilities.enabled_widths & up_to_4x;
  const unsigned speeds = link.near->abilities.enabled_speeds & link.far->abilities.enabled_speeds;
  LinkRate due = rate;
  if (widths != 0) due.width = std::max(due.width, static_cast<uint8_t>(std::bit_width(widths) - 1));
  if (speeds != 0) due.speed = std::max(due.speed, static_cast<LinkSpeed>(std::bit_width(speeds) - 1));
  return due != rate ? std::optional(Shortfall{due, Basis::enabled}) : std::nullopt;
}

std::optional<Shortfall> below_its_past(const Link& link, LinkRate rate, const Facts& facts) {
  PortRef planned = facts.planned(link.near);
  if (!planned || !planned->rate || planned.peer() != facts.planned(link.far)) return std::nullopt;
  return planned->rate->gbps() > rate.gbps() ? std::optional(Shortfall{*planned->rate, Basis::earlier})
                                             : std::nullopt;
}

/// How a cable compares with the other cables from its switch to the same model of node.
struct Siblings {
  size_t count = 0;
  size_t better = 0;
  LinkRate best;
  bool better_in_parallel = false;  ///< One of the better ones joins the same two nodes.

  /// A handful of slow cables is another generation of hardware; one or a very few is a fault.
  bool stands_out() const {
    constexpr size_t fewest_better = 2;
    constexpr Share very_few{1, 10};
    return better_in_parallel || (better >= fewest_better && !very_few.is_exceeded(count - better, count));
  }
};

Siblings siblings_of(PortRef port, LinkRate rate) {
  Siblings siblings{.best = rate};
  NodeRef model = port.peer().node();
  for (PortRef other : port.node().ports()) {
    if (other == port || !other.peer() || !other->rate) continue;
    NodeRef far = other.peer().node();
    const bool other_model = far->device_id && model->device_id && far->device_id != model->device_id;
    if (far->type != model->type || other_model) continue;
    ++siblings.count;
    if (!is_below(rate, *other->rate)) continue;
    ++siblings.better;
    siblings.better_in_parallel = siblings.better_in_parallel || far == model;
    if (other->rate->gbps() > siblings.best.gbps()) siblings.best = *other->rate;
  }
  return siblings;
}

std::optional<Shortfall> below_its_peers(const Link& link, LinkRate rate) {
  std::optional<Shortfall> shortfall;
  for (PortRef end : link.ends()) {
    if (!end.node()->is_switch()) continue;
    const Siblings siblings = siblings_of(end, rate);
    // If all of one switch's cables are like this, the switch is simply older.
    if (siblings.count > 0 && siblings.better == 0 && rate.width > 1) return std::nullopt;
    const bool single_lane = rate.width == 1 && siblings.best.width > 1;
    if (!shortfall && (single_lane || siblings.stands_out())) {
      shortfall = {siblings.best, Basis::peers, Severity::warning, end.node()};
    }
  }
  if (!shortfall) return std::nullopt;
  for (PortRef end : link.ends()) {
    const auto fastest = end->abilities.fastest_supported;
    if (fastest) shortfall->due.speed = std::max(rate.speed, std::min(shortfall->due.speed, *fastest));
  }
  if (rate.width >= 4) shortfall->due.width = rate.width;
  if (shortfall->due == rate) return std::nullopt;
  // If both ends had 4X enabled, below_what_is_enabled() would have found it. So this is a split port.
  if (rate.width == 2 && shortfall->due.speed == rate.speed) shortfall->severity = Severity::info;
  return shortfall;
}

/// Some adapters enable a width and a speed that they cannot run together, and some sites use slower
/// cables on purpose. Then every cable of that sort falls short in the same way.
bool is_shared_by_its_peers(const Link& link, LinkRate rate) {
  constexpr size_t fewest_alike = 4;
  size_t alike = 0;
  for (PortRef port : link.near.node().ports()) {
    PortRef far = port.peer();
    if (!far || far.node()->type != link.far.node()->type ||
        far.node()->device_id != link.far.node()->device_id)
      continue;
    if (port->rate != rate || !below_what_is_enabled({port, far}, rate)) return false;
    ++alike;
  }
  return alike >= fewest_alike && rate.width > 1;
}

std::optional<Shortfall> shortfall_of(const Facts& facts, const Link& link, LinkRate rate,
                                      double fastest_gbps) {
  auto enabled = below_what_is_enabled(link, rate);
  if (enabled && !is_shared_by_its_peers(link, rate)) return enabled;
  if (const auto past = below_its_past(link, rate, facts)) return past;
  if (!enabled) return rate.gbps() < fastest_gbps ? below_its_peers(link, rate) : std::nullopt;
  enabled->severity = Severity::info;
  return enabled;
}

Findings find_degraded_links(const Facts& facts) {
  // Most links run at the fabric's best rate, and need not be compared with all their neighbours.
  double fastest_gbps = 0;
  for (const PortRef port : facts.sweep.topology->ports()) {
    if (port->rate) fastest_gbps = std::max(fastest_gbps, port->rate->gbps());
  }
  Findings findings;
  for (const Link& link : facts.links) {
    const auto rate = link.rate();
    auto shortfall = rate && link.far ? shortfall_of(facts, link, *rate, fastest_gbps) : std::nullopt;
    if (!shortfall) continue;
    shortfall->rate = *rate;
    Finding& finding = findings.emplace_back(link_degraded_rule, shortfall->severity, facts.ends_of(link));
    finding.measure(finding.ends[0], "gbps", rate->gbps(), shortfall->due.gbps());
    finding.measure(finding.ends[0], "width", rate->width, shortfall->due.width);
    finding.weight = shortfall->due.gbps() / rate->gbps();
    finding.detail = *shortfall;
    add_beginning(finding, facts.evidence, finding.ends, {EventKind::rate_change});
    add_cable_remarks(finding, facts, CableFault::other);
  }
  return findings;
}

}  // namespace

const FabricFamily degraded_links_family{{&link_degraded_rule}, find_degraded_links};

}  // namespace rdmakit
