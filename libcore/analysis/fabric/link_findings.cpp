#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "analysis/fabric/check.hpp"
#include "analysis/fabric/naming.hpp"
#include "analysis/fabric/switch_wide.hpp"
#include "base/text.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {
namespace {

/// A better rate that the link should have, and why.
struct Shortfall {
  LinkRate due;
  std::string because;
  Severity severity = Severity::warning;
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
  return due != rate ? std::optional(Shortfall{due, "both ends have enabled"}) : std::nullopt;
}

std::optional<Shortfall> below_its_past(const Link& link, LinkRate rate, const PortLookup& plan) {
  PortRef planned = plan.find(link.near);
  if (!planned || !planned->rate || planned.peer() != plan.find(link.far)) return std::nullopt;
  return planned->rate->gbps() > rate.gbps() ? std::optional(Shortfall{*planned->rate, "it used to run at"})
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

std::optional<Shortfall> below_its_like(const Link& link, LinkRate rate) {
  std::optional<Shortfall> shortfall;
  for (PortRef end : link.ends()) {
    if (!end.node()->is_switch()) continue;
    const Siblings siblings = siblings_of(end, rate);
    // If all of one switch's cables are like this, the switch is simply older.
    if (siblings.count > 0 && siblings.better == 0 && rate.width > 1) return std::nullopt;
    const bool single_lane = rate.width == 1 && siblings.best.width > 1;
    if (!shortfall && (single_lane || siblings.stands_out())) {
      shortfall = {siblings.best, fmt::format("its like on {} run at", node_label(end.node()))};
    }
  }
  if (!shortfall) return std::nullopt;
  for (PortRef end : link.ends()) {
    const auto fastest = end->abilities.fastest_supported;
    if (fastest) shortfall->due.speed = std::max(rate.speed, std::min(shortfall->due.speed, *fastest));
  }
  if (rate.width >= 4) shortfall->due.width = rate.width;
  if (shortfall->due == rate) return std::nullopt;
  // Had both ends enabled 4X, the first rule would have spoken. So this is a split port.
  if (rate.width == 2 && shortfall->due.speed == rate.speed) shortfall->severity = Severity::info;
  return shortfall;
}

/// Some adapters enable a width and a speed that they cannot run together, and some sites use slower
/// cables on purpose. Then every cable of that sort falls short in the same way.
bool is_the_local_norm(const Link& link, LinkRate rate) {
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

Finding degraded_finding(const Link& link, LinkRate rate, const Shortfall& shortfall) {
  const char* advice =
      shortfall.severity == Severity::info ? "Nothing, if it was split or slowed on purpose."
      : rate.width < shortfall.due.width
          ? "A lane has failed to train. Reseat the cable, reset the port, then replace the cable."
          : "Check that the cable is rated for that speed and both ports allow it; then reseat it.";
  return {FindingKind::degraded,
          shortfall.severity,
          finding_ends(link),
          fmt::format("It runs at {} ({} Gb/s), but {} {} ({} Gb/s).", rate.text(), rate.gbps(),
                      shortfall.because, shortfall.due.text(), shortfall.due.gbps()),
          advice,
          shortfall.due.gbps() / rate.gbps()};
}

Finding stuck_finding(std::vector<FindingEnd> ends, std::string evidence) {
  return {FindingKind::config, Severity::warning, std::move(ends), std::move(evidence),
          "Make sure that a subnet manager is running, and look in its log for this node."};
}

bool is_stuck(PortRef port) {
  return port->state == PortState::init || port->state == PortState::armed;
}

}  // namespace

void judge_links(const FabricCheck& check, Verdict& verdict) {
  std::optional<PortLookup> plan;
  if (check.expected_cabling() != nullptr) plan.emplace(*check.expected_cabling()->topology);
  LinkFindings stuck_links;
  for (const Link& link : listed_links(check.fabric)) {
    if (verdict.explained.contains(link.near) || link.near->number == 0) continue;
    const auto ends = link.ends();
    if (const auto stuck = std::find_if(ends.begin(), ends.end(), is_stuck); stuck != ends.end()) {
      stuck_links.emplace_back(
          link, stuck_finding(finding_ends(link),
                              fmt::format("The link is up but stuck in state {}, so it carries no traffic.",
                                          to_string((*stuck)->state))));
    }
    const auto rate = link.rate();
    if (!rate || !link.far) continue;
    auto shortfall = below_what_is_enabled(link, *rate);
    if (shortfall && is_the_local_norm(link, *rate)) {
      shortfall->severity = Severity::info;
      const auto worse_than_before = plan ? below_its_past(link, *rate, *plan) : std::nullopt;
      if (worse_than_before) shortfall = worse_than_before;
    }
    if (!shortfall && plan) shortfall = below_its_past(link, *rate, *plan);
    if (!shortfall) shortfall = below_its_like(link, *rate);
    if (shortfall) verdict.findings.push_back(degraded_finding(link, *rate, *shortfall));
  }
  const auto stuck = merge_switch_wide(std::move(stuck_links), [](NodeRef node, size_t cables) {
    return stuck_finding({finding_end(node)},
                         fmt::format("{} of this switch are up, but not active.", counted(cables, "link")));
  });
  verdict.findings.insert(verdict.findings.end(), stuck.begin(), stuck.end());
}

}  // namespace rdmakit
