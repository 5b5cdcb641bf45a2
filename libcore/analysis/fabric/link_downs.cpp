#include "analysis/fabric/link_downs.hpp"

namespace rdmakit {
namespace {

/// No switch restarts more often than this unnoticed, so further link-downs are never put down to restarts.
constexpr uint64_t most_restarts = 10;
/// Firmware, network boot and the driver may each bring the link up anew.
constexpr uint64_t link_downs_per_boot = 4;
constexpr double shortest_boot_seconds = 120;

uint64_t beyond(uint64_t count, uint64_t allowed) {
  return count - std::min(count, allowed);
}

/// The median; of two middle values, the lower.
uint64_t median_of(std::vector<uint64_t> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// Saved text may not say what a far end is, but no adapter has a third port.
bool is_on_switch(PortRef port) {
  return port && (port.node()->is_switch() ||
                  (port.node()->type == NodeType::unknown && port.node().ports().back()->number > 2));
}

bool is_younger(NodeRef node, NodeRef other) {
  constexpr uint64_t same_boot_seconds = 60;
  return node->uptime_seconds && other->uptime_seconds &&
         *node->uptime_seconds < beyond(*other->uptime_seconds, same_boot_seconds);
}

}  // namespace

LinkDownWitness::LinkDownWitness(const Facts& facts)
    : facts_(facts), nodes_(facts.sweep.topology->node_count()) {
  for (const PortRef port : facts.sweep.topology->ports()) {
    const Delta delta = facts.delta(port);
    const auto downs = delta[PortCounter::link_downed];
    if (!facts.earlier(port)) {
      ends_.push_back({downs ? downs->count : 0, downs.has_value()});
      continue;
    }
    const auto fell = [&](PortCounter counter) {
      return delta[counter].value_or(Change()).cleared_from.has_value();
    };
    delta.for_each([&](PortCounter, const Change& change) {
      if (change.cleared_from) nodes_[index_of(port.node().id())].was_cleared = true;
    });
    ends_.push_back(
        {downs ? downs->count : 0, downs.has_value(), downs && downs->is_total,
         fell(PortCounter::rcv_data) || fell(PortCounter::xmit_data) || fell(PortCounter::link_downed)});
  }
  for (const NodeRef node : facts.sweep.topology->nodes()) {
    NodeHistory& history = nodes_[index_of(node.id())];
    size_t linked = 0;
    size_t fell = 0;
    for (const PortRef port : node.ports()) {
      if (!port.peer() || !at(port).is_known) continue;
      ++linked;
      if (at(port).started_again) ++fell;
      history.looks_young = history.looks_young || (is_on_switch(port.peer()) && surplus_beyond(port) > 0);
      const PortRef earlier = facts.earlier(port);
      if (earlier && is_younger(node, earlier.node())) history.started_again = true;
    }
    history.started_again = history.started_again || 2 * fell > linked;
    if (node->is_switch()) history.restarts = count_restarts(node);
  }
  // Only now is it known which of a switch's uplinks fell because of the switch above.
  std::vector<std::pair<NodeRef, uint64_t>> by_uplinks;
  for (const NodeRef node : facts.sweep.topology->nodes()) {
    if (node->is_switch() && restarts_of(node) == 0)
      by_uplinks.emplace_back(node, falls_of_all_uplinks(node));
  }
  for (const auto& [node, falls] : by_uplinks) nodes_[index_of(node.id())].restarts = falls;
}

const LinkDownWitness::End& LinkDownWitness::at(PortRef port) const {
  static const End nothing;
  return port ? ends_[index_of(port.id())] : nothing;
}

uint64_t LinkDownWitness::surplus_beyond(PortRef port) const {
  return beyond(at(port.peer()).count, at(port).count);
}

uint64_t LinkDownWitness::count_restarts(NodeRef node) const {
  std::vector<uint64_t> counts;
  std::vector<uint64_t> surpluses;
  size_t neighbors = 0;
  size_t witnesses = 0;
  for (const PortRef port : node.ports()) {
    const End& far = at(port.peer());
    if (!far.is_known || far.is_total) continue;
    ++neighbors;
    if (far.count > 0) counts.push_back(far.count);
    if (surplus_beyond(port) > 0) surpluses.push_back(surplus_beyond(port));
    // A neighbour whose own counters started again may have forgotten.
    if (surplus_beyond(port) > 0 || !far.started_again) ++witnesses;
  }
  if (neighbors >= 3 && 10 * counts.size() >= 9 * neighbors) return median_of(counts);
  return started_again(node) && 2 * surpluses.size() >= witnesses
             ? std::min(median_of(surpluses), most_restarts)
             : 0;
}

/// Cables do not fail all at once. But all hosts of a leaf may boot together, so they prove nothing alone.
uint64_t LinkDownWitness::falls_of_all_uplinks(NodeRef node) const {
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
  if (uplinks.size() < (every_cable_fell ? 2 : 3) || !(only_far_ends_counted || every_cable_fell)) return 0;
  const uint64_t fewest = *std::min_element(uplinks.begin(), uplinks.end());
  return fewest <= most_restarts ? fewest : 0;
}

/// Whether the link-downs would look the same after a restart of this port's switch, because the selection
/// leaves out the neighbours that would have counted that restart.
bool LinkDownWitness::may_have_restarted_unseen(PortRef port) const {
  const auto ports = port.node().ports();
  const auto was_left_out = [&](PortRef other) {
    return other.peer() && !facts_.sweep.selected.contains(other.peer());
  };
  const auto saw_nothing = [&](PortRef other) {
    return at(other.peer()).is_known && at(other.peer()).count == 0;
  };
  return at(port).count == 0 && at(port.peer()).count <= 2 &&
         std::any_of(ports.begin(), ports.end(), was_left_out) &&
         std::none_of(ports.begin(), ports.end(), saw_nothing);
}

/// How many restarts of this port's switch the total at the far end may hold.
uint64_t LinkDownWitness::restarts_behind_totals(PortRef port) const {
  const NodeRef observer = port.peer().node();
  if (is_younger(port.node(), observer)) return most_restarts;
  uint64_t seen_by_others = 0;
  bool someone_would_have_seen = false;
  for (const PortRef other : port.node().ports()) {
    if (other == port || !at(other.peer()).is_known) continue;
    seen_by_others = std::max(seen_by_others, surplus_beyond(other));
    const NodeRef witness = other.peer().node();
    const bool is_as_old =
        witness == observer || !(nodes_[index_of(witness.id())].looks_young || is_younger(witness, observer));
    someone_would_have_seen = someone_would_have_seen || (witness->is_switch() && is_as_old);
  }
  // Once it has restarted at all, its neighbours may have been cleared since, and so count too few.
  return someone_would_have_seen && seen_by_others == 0 ? 0 : most_restarts;
}

/// What the switch's other cables to switches, or to adapters, usually have counted at both ends.
uint64_t LinkDownWitness::common_to_switch(PortRef port, bool of_switches) const {
  std::vector<uint64_t> counts;
  for (const PortRef other : port.node().ports()) {
    if (other != port && at(other.peer()).is_known && is_on_switch(other.peer()) == of_switches)
      counts.push_back(std::min(at(other).count, at(other.peer()).count));
  }
  if (counts.size() >= 3) return std::min(median_of(counts), most_restarts);
  // So few cables could agree by chance, so the cables to the hosts must have counted it too.
  return of_switches && !counts.empty() ? std::min(median_of(counts), common_to_switch(port, false)) : 0;
}

LinkDowns LinkDownWitness::explain(const Link& link) const {
  const bool near_leads = is_on_switch(link.near) || !is_on_switch(link.far);
  const PortRef first = near_leads ? link.near : link.far;
  const PortRef second = near_leads ? link.far : link.near;
  LinkDowns downs{std::max(at(first).count, at(second).count)};
  if (downs.counted == 0) {
    downs.may_be_hidden =
        was_cleared(first.node()) && facts_.sweep.sample(first)[PortCounter::link_downed] > 0U;
    return downs;
  }
  downs.is_total = at(at(first).count == downs.counted ? first : second).is_total;
  if (is_on_switch(second)) {
    explain_between_switches(link, downs);
  } else if (is_on_switch(first) && is_on_switch(facts_.lost_peer(first))) {
    // Its far end was not read. One or two link-downs are the loss itself, or that switch's restarts.
    downs.flaps = downs.counted > (downs.is_total ? most_restarts : 2) ? downs.counted : 0;
    downs.sign = Sign::between_switches;
  } else if (is_on_switch(first)) {
    explain_host_link(first, second, downs);
  } else {
    // Two adapters back to back count each other's boots, and one whose peer is unknown counts that switch's
    // restarts.
    const uint64_t own = second ? std::min(at(first).count, at(second).count) : downs.counted;
    downs.flaps = own >= (!downs.is_total ? 1 : second ? 3 : 5) ? own : 0;
    downs.sign = Sign::own_count;
    if (second) downs.harmless_cause = FabricRule::host_reboot;
  }
  for (const PortRef end : {first, second}) {
    if (is_on_switch(end) && end.peer() && may_have_restarted_unseen(end)) downs.sign = Sign::unwitnessed;
  }
  return downs;
}

void LinkDownWitness::explain_between_switches(const Link& link, LinkDowns& downs) const {
  const PortRef lower = at(link.near).count < at(link.far).count ? link.near : link.far;
  const PortRef higher = lower.peer();
  const auto restarts = [&](PortRef port) { return restarts_of(port.node()); };
  downs.sign = Sign::between_switches;
  downs.harmless_cause = FabricRule::switch_restart;
  downs.restarted_switch = (restarts(higher) > restarts(lower) ? higher : lower).node();
  if (downs.is_total) {
    const uint64_t common = std::max(common_to_switch(lower, true), common_to_switch(higher, true));
    const uint64_t one_sided = surplus_beyond(lower);
    downs.flaps =
        beyond(at(lower).count, common) + (one_sided > restarts_behind_totals(lower) ? one_sided : 0);
    return;
  }
  const uint64_t allowed = restarts(lower) + restarts(higher);
  // A link may train twice while a switch comes up.
  downs.flaps = allowed == 0 || downs.counted > allowed + 1 ? downs.counted - allowed : 0;
}

void LinkDownWitness::explain_host_link(PortRef switch_port, PortRef adapter, LinkDowns& downs) const {
  const uint64_t restarts = restarts_of(switch_port.node());
  const bool saw_restart =
      downs.is_total ? surplus_beyond(switch_port) > 0 : restarts > 0 && at(adapter).count > 0;
  if (saw_restart) downs.restarted_switch = switch_port.node();
  if (adapter || facts_.lost_peer(switch_port))
    downs.harmless_cause = saw_restart ? FabricRule::switch_restart : FabricRule::host_reboot;

  const bool is_total = at(switch_port).is_total;
  for (const auto& [sign, flaps] :
       {std::pair(Sign::own_count, adapter ? own_flaps(adapter, downs.is_total) : 0),
        std::pair(Sign::other_rails, adapter ? beyond_other_rails(switch_port, is_total) : 0),
        std::pair(Sign::too_often, beyond_any_host(switch_port, adapter, is_total))}) {
    if (flaps == 0) continue;
    downs.flaps = flaps;
    downs.sign = sign;
    return;
  }
}

uint64_t LinkDownWitness::own_flaps(PortRef adapter, bool is_total) const {
  const auto unexplained = [&](PortRef port) {
    if (!is_total) {
      // Some adapters count one link-down as they boot.
      const bool booted = at(port).started_again || at(port).is_total;
      return beyond(at(port).count, restarts_of(port.peer().node()) + (booted ? 1 : 0));
    }
    const uint64_t surplus = surplus_beyond(port.peer());
    const uint64_t restarts = surplus > 0 ? restarts_behind_totals(port.peer()) : 0;
    return at(port).count - (surplus <= restarts ? surplus : 0);
  };
  const uint64_t own = unexplained(adapter);
  if (own == 0) return 0;
  // What all rails of a host counted is the host's doing, such as a driver that was reloaded.
  std::optional<uint64_t> on_every_rail;
  for (const PortRef rail : facts_.rails_of(adapter.node())) {
    if (rail != adapter && at(rail).is_known)
      on_every_rail = std::min(on_every_rail.value_or(most_restarts), unexplained(rail));
  }
  if (!is_total) return beyond(own, on_every_rail.value_or(0));
  constexpr uint64_t fewest_in_a_total = 3;
  const uint64_t flaps =
      beyond(own, std::max(on_every_rail.value_or(0), common_to_switch(adapter.peer(), false)));
  return flaps >= fewest_in_a_total ? flaps : 0;
}

/// A boot takes all rails of a host down. This finds flaps that the adapter has forgotten in a later boot.
uint64_t LinkDownWitness::beyond_other_rails(PortRef switch_port, bool is_total) const {
  const PortRef adapter = switch_port.peer();
  std::vector<PortRef> others;
  uint64_t most = 0;
  for (const PortRef rail : facts_.rails_of(adapter.node())) {
    if (rail == adapter || !at(rail.peer()).is_known) continue;
    others.push_back(rail.peer());
    most = std::max(most, at(rail.peer()).count);
  }
  const uint64_t count = at(switch_port).count;
  const uint64_t excess = beyond(count, most + restarts_of(switch_port.node()));
  // Rails count nearly the same, not exactly. But a host whose other rails never fell has not booted.
  const bool stayed_up = most == 0 && !at(adapter).started_again && !at(adapter).is_total;
  if (is_total ? excess < 10 || 4 * excess < count : excess < (stayed_up ? 1 : link_downs_per_boot)) return 0;
  const auto has_seen_as_much = [&](PortRef other) {
    return is_total ? is_as_old(other.node(), switch_port)
                    : !at(other).is_total && !was_cleared(other.node()) &&
                          !facts_.sweep.sample(other).saturated(PortCounter::link_downed);
  };
  return std::any_of(others.begin(), others.end(), has_seen_as_much) ? excess : 0;
}

/// Whether `other` has been counting for as long as this port's switch. The hosts that are cabled to both
/// show that.
bool LinkDownWitness::is_as_old(NodeRef other, PortRef switch_port) const {
  const NodeRef node = switch_port.node();
  if (other == node) return true;
  if (is_younger(other, node)) return false;
  constexpr uint64_t usual_difference = 2;
  size_t hosts = 0;
  size_t agreeing = 0;
  for (const PortRef port : node.ports()) {
    if (port == switch_port || !at(port).is_known || !port.peer() || is_on_switch(port.peer())) continue;
    for (const PortRef rail : facts_.rails_of(port.peer().node())) {
      if (rail.peer().node() != other || !at(rail.peer()).is_known) continue;
      ++hosts;
      if (at(rail.peer()).count + usual_difference >= at(port).count) ++agreeing;
    }
  }
  const bool seems_restarted =
      nodes_[index_of(other.id())].looks_young && !(other->uptime_seconds && node->uptime_seconds);
  return hosts >= 3 ? 5 * agreeing >= 4 * hosts && !seems_restarted
                    : other->uptime_seconds && node->uptime_seconds;
}

/// With no other rail to compare, only a very high count rules out reboots.
uint64_t LinkDownWitness::beyond_any_host(PortRef switch_port, PortRef adapter, bool is_total) const {
  const uint64_t count = at(switch_port).count;
  if (count <= link_downs_per_boot) return 0;
  for (const PortRef rail : adapter ? facts_.rails_of(adapter.node()) : std::vector<PortRef>()) {
    if (rail != adapter && at(rail.peer()).count > 0) return 0;
  }
  if (!is_total) {
    const auto seconds = facts_.delta(switch_port).seconds();
    const auto boots = static_cast<uint64_t>(1 + seconds.value_or(0) / shortest_boot_seconds);
    if (seconds) return count > link_downs_per_boot * boots * (at(adapter).started_again ? 3 : 1) ? count : 0;
  }
  std::vector<uint64_t> others;
  for (const PortRef port : switch_port.node().ports()) {
    if (port != switch_port && at(port).is_known && !port->link_is_down() && !is_on_switch(port.peer()))
      others.push_back(at(port).count);
  }
  // Hosts that are being debugged really do boot a hundred times.
  return count >= 200 && count >= 10 * median_of(others) ? count : 0;
}

}  // namespace rdmakit
