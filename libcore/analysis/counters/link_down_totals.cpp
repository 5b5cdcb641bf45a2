#include <algorithm>

#include "analysis/counters/link_down_limits.hpp"
#include "analysis/counters/link_downs.hpp"
#include "analysis/fabric/facts.hpp"

namespace rdmakit {

// What link-downs of unknown age mean. Each node has counted since its own start or its last clear.

using Limits = LinkDownLimits;

/// How many restarts of this port's switch the total at the far end may hold.
uint64_t LinkDownCauses::restarts_behind_totals(PortRef port) const {
  const NodeRef observer = port.peer().node();
  // What this end has not counted is from before its last start, and says nothing of the cable now.
  if (started_later(port.node(), observer)) return surplus_at_far_end(port);
  std::vector<uint64_t> seen_by_others;
  bool someone_would_have_seen = false;
  for (const PortRef other : port.node().ports()) {
    if (other == port || !at(other.peer()).is_known) continue;
    if (surplus_at_far_end(other) > 0) seen_by_others.push_back(surplus_at_far_end(other));
    const NodeRef witness = other.peer().node();
    const bool has_counted_as_long =
        witness == observer ||
        !(nodes_[index_of(witness.id())].counted_less_than_a_neighbor || started_later(witness, observer));
    someone_would_have_seen = someone_would_have_seen || (witness->is_switch() && has_counted_as_long);
  }
  if (seen_by_others.empty()) return someone_would_have_seen ? 0 : Limits::most_restarts;
  // Once it has restarted at all, its neighbours may have been cleared since, and so count too few.
  const bool has_witnesses = seen_by_others.size() >= Limits::fewest_witnesses;
  return std::max(Limits::most_restarts,
                  has_witnesses ? Limits::per_restart * std::ranges::max(seen_by_others) : 0);
}

/// Whether more than the far end's count says that this port's switch has restarted.
bool LinkDownCauses::totals_show_restart(PortRef port) const {
  return started_later(port.node(), port.peer().node()) ||
         std::ranges::any_of(port.node().ports(),
                             [&](PortRef other) { return other != port && surplus_at_far_end(other) > 0; });
}

/// What the switch's other cables to switches, or to adapters, usually have counted at both ends.
uint64_t LinkDownCauses::common_to_switch(PortRef port, bool of_switches) const {
  std::vector<uint64_t> counts;
  for (const PortRef other : port.node().ports()) {
    if (other != port && at(other.peer()).is_known && is_on_switch(other.peer()) == of_switches)
      counts.push_back(std::min(at(other).count, at(other.peer()).count));
  }
  if (counts.size() >= Limits::fewest_witnesses) return std::min(median_of(counts), Limits::most_restarts);
  // So few cables could agree by chance, so the cables to the hosts must have counted it too.
  return of_switches && !counts.empty() ? std::min(median_of(counts), common_to_switch(port, false)) : 0;
}

/// `lower` is the end that counted less.
uint64_t LinkDownCauses::old_flaps_between(PortRef lower) const {
  const uint64_t common = std::max(common_to_switch(lower, true), common_to_switch(lower.peer(), true));
  const uint64_t one_sided = surplus_at_far_end(lower);
  return excess(at(lower).count, common) + (one_sided > restarts_behind_totals(lower) ? one_sided : 0);
}

uint64_t LinkDownCauses::unexplained_total(PortRef adapter) const {
  const uint64_t surplus = surplus_at_far_end(adapter.peer());
  const uint64_t restarts = surplus > 0 ? restarts_behind_totals(adapter.peer()) : 0;
  return at(adapter).count - (surplus <= restarts ? surplus : 0);
}

/// `others` are the switch ports of the host's other rails.
bool LinkDownCauses::total_stands_out(PortRef switch_port, const std::vector<PortRef>& others,
                                      uint64_t surplus) const {
  return surplus >= Limits::excess_over_other_rails &&
         Limits::share_over_other_rails.is_reached(surplus, at(switch_port).count) &&
         std::ranges::any_of(others, [&](PortRef other) { return is_as_old(other.node(), switch_port); });
}

/// Whether `other` has been counting for as long as this port's switch. The hosts that are cabled to both
/// show that.
bool LinkDownCauses::is_as_old(NodeRef other, PortRef switch_port) const {
  const NodeRef node = switch_port.node();
  if (other == node) return true;
  if (started_later(other, node)) return false;
  size_t hosts = 0;
  size_t agreeing = 0;
  for (const PortRef port : node.ports()) {
    if (port == switch_port || !at(port).is_known || !port.peer() || is_on_switch(port.peer())) continue;
    for (const PortRef rail : facts_.rails_of(port.peer().node())) {
      if (rail.peer().node() != other || !at(rail.peer()).is_known) continue;
      ++hosts;
      if (at(rail.peer()).count + Limits::usual_difference >= at(port).count) ++agreeing;
    }
  }
  const bool knows_uptimes = other->uptime_seconds && node->uptime_seconds;
  if (hosts < Limits::fewest_witnesses) return knows_uptimes;
  return Limits::hosts_that_agree.is_reached(agreeing, hosts) &&
         (knows_uptimes || !nodes_[index_of(other.id())].counted_less_than_a_neighbor);
}

bool LinkDownCauses::is_too_many_for_boots(PortRef switch_port) const {
  std::vector<uint64_t> others;
  for (const PortRef port : switch_port.node().ports()) {
    if (port != switch_port && at(port).is_known && !port->link_is_down() && !is_on_switch(port.peer()))
      others.push_back(at(port).count);
  }
  const uint64_t count = at(switch_port).count;
  return count >= Limits::too_many_boots && count >= Limits::times_the_neighbors * median_of(others);
}

}  // namespace rdmakit
