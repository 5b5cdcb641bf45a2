#include <algorithm>
#include <bit>

#include "analysis/fabric/facts.hpp"

namespace rdmakit {
namespace {

/// A better rate that the link should have, and why.
struct Shortfall {
  LinkRate due;
  Sign sign;
  Severity severity = Severity::warning;
  NodeRef compared_on;  ///< The switch whose other cables are better.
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
  return due != rate ? std::optional(Shortfall{due, Sign::enabled}) : std::nullopt;
}

std::optional<Shortfall> below_its_past(const Link& link, LinkRate rate, const Facts& facts) {
  PortRef planned = facts.planned(link.near);
  if (!planned || !planned->rate || planned.peer() != facts.planned(link.far)) return std::nullopt;
  return planned->rate->gbps() > rate.gbps() ? std::optional(Shortfall{*planned->rate, Sign::earlier})
                                             : std::nullopt;
}

/// How a cable compares with the other cables from its switch to the same model of node.
struct Siblings {
  size_t count = 0;
  size_t better = 0;
  LinkRate best;
  bool better_in_parallel = false;  ///< One of the better ones joins the same two nodes.

  /// A handful of slow cables is another generation of hardware; one or a very few is a fault.
  bool stands_out() const { return better_in_parallel || (better >= 2 && count - better <= count / 10); }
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
      shortfall = {siblings.best, Sign::peers, Severity::warning, end.node()};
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

}  // namespace

FabricFindings find_degraded_links(const Facts& facts) {
  // Most links run at the fabric's best rate, and need not be compared with all their neighbours.
  double fastest_gbps = 0;
  for (const PortRef port : facts.sweep.topology->ports()) {
    if (port->rate) fastest_gbps = std::max(fastest_gbps, port->rate->gbps());
  }
  FabricFindings findings;
  for (const Link& link : facts.links) {
    const auto rate = link.rate();
    const auto shortfall = rate && link.far ? shortfall_of(facts, link, *rate, fastest_gbps) : std::nullopt;
    if (!shortfall) continue;
    FabricFinding& finding =
        findings.emplace_back(FabricRule::link_degraded, shortfall->severity, ends_of(link));
    finding.measure(link.near, "gbps", rate->gbps(), shortfall->due.gbps());
    finding.measure(link.near, "width", rate->width, shortfall->due.width);
    finding.sign = shortfall->sign;
    finding.due_rate = shortfall->due;
    finding.weight = shortfall->due.gbps() / rate->gbps();
    if (shortfall->compared_on) finding.related = {shortfall->compared_on};
  }
  return findings;
}

}  // namespace rdmakit
