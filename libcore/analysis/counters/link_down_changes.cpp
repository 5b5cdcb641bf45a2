#include <algorithm>

#include "analysis/counters/link_down_limits.hpp"
#include "analysis/counters/link_downs.hpp"
#include "analysis/fabric/facts.hpp"

namespace rdmakit {

// What the link-downs since a baseline mean.

using Limits = LinkDownLimits;

/// A port that the baseline missed has counted for longer than its neighbours, and so repeats their past.
void LinkDownCauses::drop_what_was_judged(const std::vector<PortRef>& ports) {
  for (const PortRef port : ports) {
    End& late = ends_[index_of(port.id())];
    if (!late.is_known || late.is_total || late.counted_from == facts_.evidence.baseline->time) continue;
    const auto went_on_since = [&](PortRef other) {
      return at(other).is_known && at(other).counted_from > late.counted_from && !at(other).started_again;
    };
    if (late.started_again && std::ranges::any_of(port.node().ports(), went_on_since)) {
      // The node's other ports have shown that restart or clear.
      late.started_again = late.was_cleared = false;
      if (port.peer())
        ends_[index_of(port.peer().id())].count -= std::min(surplus_at_far_end(port), Limits::per_restart);
    } else if (is_on_switch(port) && is_on_switch(port.peer()) && went_on_since(port.peer())) {
      late.count = std::min(late.count, at(port.peer()).count);
    }
  }
}

namespace {

uint64_t due_at(PortRef now, PortRef before, PortRef peer_before) {
  if (!before) return 0;
  // An end that was out of reach counts the loss only now, and a plug may make contact twice.
  if (before->link_is_down()) return std::max<uint64_t>(before->link_downs_due, Limits::per_restart);
  const bool has_moved = before.peer() && now.peer() && before.peer() != peer_before;
  const bool has_changed = has_moved || (before->rate && now->rate && before->rate != now->rate);
  return std::min(before->link_downs_due + (has_changed ? 1U : 0U), unsigned{Limits::most_restarts});
}

}  // namespace

uint64_t link_downs_due(const Link& link, const std::function<PortRef(PortRef)>& earlier) {
  uint64_t due = 0;
  for (const PortRef end : link.ends()) due = std::max(due, due_at(end, earlier(end), earlier(end.peer())));
  return due;
}

void LinkDownCauses::find_restarts() {
  const std::vector<NodeRef> nodes = facts_.sweep.topology->nodes();
  for (const NodeRef node : nodes) {
    NodeHistory& history = nodes_[index_of(node.id())];
    size_t linked = 0;
    size_t kept = 0;
    for (const PortRef port : node.ports()) {
      if (!port.peer() || !at(port).is_known) continue;
      ++linked;
      if (!at(port).started_again) ++kept;
      const PortRef earlier = facts_.earlier(port);
      if (earlier && started_later(node, earlier.node())) history.started_again = true;
    }
    if (!Limits::ports_that_kept_counting.is_reached(kept, linked)) history.started_again = true;
    if (node->is_switch()) history.restarts = count_restarts(node);
  }
  // Only now is it known which of a switch's uplinks fell because of the switch above.
  std::vector<std::pair<NodeRef, uint64_t>> by_uplinks;
  for (const NodeRef node : nodes) {
    if (node->is_switch() && restarts_of(node) == 0)
      by_uplinks.emplace_back(node, falls_of_all_uplinks(node));
  }
  for (const auto& [node, falls] : by_uplinks) nodes_[index_of(node.id())].restarts = falls;
}

uint64_t LinkDownCauses::count_restarts(NodeRef node) const {
  std::vector<uint64_t> counts;
  std::vector<uint64_t> surpluses;
  size_t neighbors = 0;
  size_t witnesses = 0;
  for (const PortRef port : node.ports()) {
    const End& far = at(port.peer());
    if (!far.is_known || far.is_total) continue;
    ++neighbors;
    if (far.count > 0) counts.push_back(far.count);
    if (surplus_at_far_end(port) > 0) surpluses.push_back(surplus_at_far_end(port));
    // A neighbour whose own counters started again may have forgotten.
    if (surplus_at_far_end(port) > 0 || !far.started_again) ++witnesses;
  }
  if (neighbors >= Limits::fewest_witnesses &&
      Limits::neighbors_of_a_restart.is_reached(counts.size(), neighbors))
    return median_of(counts);
  return started_again(node) && Limits::neighbors_of_a_seen_restart.is_reached(surpluses.size(), witnesses)
             ? std::min(median_of(surpluses), Limits::most_restarts)
             : 0;
}

/// Cables do not fail all at once. But all hosts of a leaf may boot together, so they prove nothing alone.
uint64_t LinkDownCauses::falls_of_all_uplinks(NodeRef node) const {
  std::vector<uint64_t> uplinks;
  bool only_far_ends_counted = true;
  bool every_cable_fell = true;
  for (const PortRef port : node.ports()) {
    if (!at(port.peer()).is_known || at(port.peer()).is_total) continue;
    const uint64_t count = std::max(at(port).count, at(port.peer()).count);
    every_cable_fell = every_cable_fell && count > 0;
    if (!is_on_switch(port.peer())) continue;
    if (count <= restarts_of(port.peer().node())) return 0;
    uplinks.push_back(count - restarts_of(port.peer().node()));
    only_far_ends_counted = only_far_ends_counted && at(port).count == 0;
  }
  if (uplinks.size() < (every_cable_fell ? Limits::fewest_uplinks : Limits::fewest_witnesses) ||
      !(only_far_ends_counted || every_cable_fell))
    return 0;
  const uint64_t fewest = std::ranges::min(uplinks);
  return fewest <= Limits::most_restarts ? fewest : 0;
}

uint64_t LinkDownCauses::new_flaps_between(const Link& link, uint64_t counted) const {
  const uint64_t restarts = restarts_of(link.near.node()) + restarts_of(link.far.node());
  return restarts == 0 || counted >= restarts + Limits::per_restart ? counted - restarts : 0;
}

uint64_t LinkDownCauses::unexplained_change(PortRef adapter) const {
  // Some adapters count one link-down as they boot.
  const bool booted = at(adapter).started_again || at(adapter).is_total;
  return excess(at(adapter).count, restarts_of(adapter.peer().node()) + (booted ? 1 : 0));
}

/// `others` are the switch ports of the host's other rails, and `most` is the highest count among them.
bool LinkDownCauses::change_stands_out(PortRef switch_port, const std::vector<PortRef>& others, uint64_t most,
                                       uint64_t surplus) const {
  // Rails count nearly the same, not exactly. But a host whose other rails never fell has not booted.
  const End& adapter = at(switch_port.peer());
  const bool stayed_up = most == 0 && !adapter.started_again && !adapter.is_total;
  return surplus >= (stayed_up ? 1 : Limits::per_boot) && std::ranges::any_of(others, [&](PortRef other) {
           return !at(other).is_total && !was_cleared(other.node()) &&
                  !facts_.sweep.sample(other).saturated(PortCounter::link_downed);
         });
}

bool LinkDownCauses::is_too_often_for_boots(PortRef switch_port, PortRef adapter, double seconds) const {
  const auto boots = static_cast<uint64_t>(1 + seconds / Limits::shortest_boot_seconds);
  return at(switch_port).count >
         Limits::per_boot * boots * (at(adapter).started_again ? Limits::boots_of_a_booting_host : 1);
}

}  // namespace rdmakit
