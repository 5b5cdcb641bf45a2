#include "analysis/counters/link_downs.hpp"

#include <algorithm>

#include "analysis/counters/link_down_limits.hpp"
#include "analysis/fabric/facts.hpp"

namespace rdmakit {

using Limits = LinkDownLimits;

bool has_started_again(const Delta<PortCounter>& delta) {
  const auto fell = [&](PortCounter counter) {
    return delta[counter].value_or(Change()).cleared_from.has_value();
  };
  return fell(PortCounter::rcv_data) || fell(PortCounter::xmit_data) || fell(PortCounter::link_downed);
}

/// Of two middle values, the lower.
uint64_t LinkDownCauses::median_of(std::vector<uint64_t> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// Saved text may not say what a far end is.
bool LinkDownCauses::is_on_switch(PortRef port) {
  return port &&
         (port.node()->is_switch() || (port.node()->type == NodeType::unknown &&
                                       port.node().ports().back()->number > Limits::most_adapter_ports));
}

bool LinkDownCauses::started_later(NodeRef node, NodeRef other) {
  return node->uptime_seconds && other->uptime_seconds &&
         *node->uptime_seconds < excess(*other->uptime_seconds, Limits::same_boot_seconds);
}

LinkDownCauses::LinkDownCauses(const Facts& facts)
    : facts_(facts), nodes_(facts.sweep.topology->node_count()) {
  const std::vector<PortRef> ports = facts.sweep.topology->ports();
  for (const PortRef port : ports) {
    const Delta delta = facts.delta(port);
    const auto downs = delta[PortCounter::link_downed];
    End& end = ends_.emplace_back(End{downs ? downs->count : 0, downs.has_value()});
    if (!facts.earlier(port)) continue;
    delta.for_each([&](PortCounter, const Change& change) {
      if (change.cleared_from) end.was_cleared = true;
    });
    end.is_total = downs && downs->is_total;
    end.started_again = has_started_again(delta);
    end.counted_from = facts.evidence.baseline->sample(facts.earlier(port)).time;
  }
  if (facts.evidence.baseline != nullptr) drop_what_was_judged(ports);
  for (const PortRef port : ports) {
    if (at(port).was_cleared) nodes_[index_of(port.node().id())].was_cleared = true;
    if (at(port).is_known && surplus_at_far_end(port) > 0 && is_on_switch(port.peer()))
      nodes_[index_of(port.node().id())].counted_less_than_a_neighbor = true;
  }
  if (facts.evidence.baseline != nullptr) find_restarts();
}

const LinkDownCauses::End& LinkDownCauses::at(PortRef port) const {
  static const End nothing;
  return port ? ends_[index_of(port.id())] : nothing;
}

/// Whether the link-downs would look the same after a restart of this port's switch, because the selection
/// leaves out the neighbours that would have counted that restart.
bool LinkDownCauses::may_have_restarted_unseen(PortRef port) const {
  if (at(port).count > 0 || at(port.peer()).count > Limits::per_restart) return false;
  const auto ports = port.node().ports();
  const auto was_left_out = [&](PortRef other) {
    return other.peer() && !facts_.sweep.selected.contains(other.peer());
  };
  const auto saw_nothing = [&](PortRef other) {
    return at(other.peer()).is_known && at(other.peer()).count == 0;
  };
  return std::ranges::any_of(ports, was_left_out) && std::ranges::none_of(ports, saw_nothing);
}

LinkDowns LinkDownCauses::explain(const Link& link) const {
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
    // Its far end was not read. A few link-downs are the loss itself, or that switch's restarts.
    downs.flaps =
        downs.counted > (downs.is_total ? Limits::most_restarts : Limits::per_restart) ? downs.counted : 0;
    downs.proof = FlapProof::between_switches;
  } else if (is_on_switch(first)) {
    explain_host_link(first, second, downs);
  } else {
    // Two adapters back to back count each other's boots.
    const uint64_t own = second ? std::min(at(first).count, at(second).count) : downs.counted;
    downs.flaps =
        !downs.is_total || own >= (second ? Limits::own_total : Limits::own_total_without_peer) ? own : 0;
    downs.proof = FlapProof::own_count;
    if (second) downs.harmless_cause = HarmlessCause::reboot;
  }
  for (const PortRef end : {first, second}) {
    if (is_on_switch(end) && end.peer() && may_have_restarted_unseen(end))
      downs.proof = FlapProof::unwitnessed;
  }
  const uint64_t due = link_downs_due(link, [&](PortRef end) { return facts_.earlier(end); });
  downs.were_due = due > 0 && !downs.is_total;
  const bool was_briefly_down = downs.proof == FlapProof::own_count && second && facts_.earlier(first) &&
                                facts_.earlier(first)->link_is_down() &&
                                facts_.delta(second).seconds().value_or(Limits::shortest_outage_seconds) <
                                    Limits::shortest_outage_seconds;
  if (downs.were_due && !was_briefly_down) {
    if (downs.flaps > 0 && downs.flaps <= due) downs.harmless_cause = HarmlessCause::retraining;
    downs.flaps = excess(downs.flaps, due);
  }
  // A node that boots or restarts does not count that itself.
  const auto lately = [&](PortRef end) {
    return rise_during_read(facts_.sweep, end, PortCounter::link_downed);
  };
  if (const uint64_t flaps = std::min(lately(first), lately(second)); downs.is_total && flaps > downs.flaps) {
    downs.flaps = flaps;
    downs.proof = is_on_switch(second) ? FlapProof::between_switches : FlapProof::own_count;
  }
  return downs;
}

void LinkDownCauses::explain_between_switches(const Link& link, LinkDowns& downs) const {
  const PortRef lower = at(link.near).count < at(link.far).count ? link.near : link.far;
  const PortRef higher = lower.peer();
  downs.proof = FlapProof::between_switches;
  downs.harmless_cause = HarmlessCause::restart;
  downs.restarted_switch = (restarts_of(higher.node()) > restarts_of(lower.node()) ? higher : lower).node();
  downs.flaps = downs.is_total ? old_flaps_between(lower) : new_flaps_between(link, downs.counted);
  if (downs.is_total && at(lower).count == 0 && !totals_show_restart(lower))
    downs.harmless_cause = HarmlessCause::unknown;
}

void LinkDownCauses::explain_host_link(PortRef switch_port, PortRef adapter, LinkDowns& downs) const {
  const bool saw_restart = downs.is_total ? surplus_at_far_end(switch_port) > 0
                                          : restarts_of(switch_port.node()) > 0 && at(adapter).count > 0;
  if (saw_restart) downs.restarted_switch = switch_port.node();
  if (adapter || facts_.lost_peer(switch_port))
    downs.harmless_cause = saw_restart ? HarmlessCause::restart : HarmlessCause::reboot;
  for (const auto& [proof, flaps] :
       {std::pair(FlapProof::own_count, adapter ? own_flaps(adapter, downs.is_total) : 0),
        std::pair(FlapProof::other_rails, adapter ? excess_over_other_rails(switch_port) : 0),
        std::pair(FlapProof::too_often, excess_over_any_host(switch_port, adapter))}) {
    if (flaps == 0) continue;
    downs.flaps = flaps;
    downs.proof = proof;
    return;
  }
}

uint64_t LinkDownCauses::own_flaps(PortRef adapter, bool is_total) const {
  const auto unexplained = [&](PortRef port) {
    return is_total ? unexplained_total(port) : unexplained_change(port);
  };
  const uint64_t own = unexplained(adapter);
  if (own == 0) return 0;
  // What all rails of a host counted is the host's doing, such as a driver that was reloaded.
  std::optional<uint64_t> on_every_rail;
  for (const PortRef rail : facts_.rails_of(adapter.node())) {
    if (rail != adapter && at(rail).is_known)
      on_every_rail = std::min(on_every_rail.value_or(Limits::most_restarts), unexplained(rail));
  }
  if (!is_total) return excess(own, on_every_rail.value_or(0));
  const uint64_t flaps =
      excess(own, std::max(on_every_rail.value_or(0), common_to_switch(adapter.peer(), false)));
  return flaps >= Limits::own_total ? flaps : 0;
}

/// A boot takes all rails of a host down. This finds flaps that the adapter has forgotten in a later boot.
uint64_t LinkDownCauses::excess_over_other_rails(PortRef switch_port) const {
  std::vector<PortRef> others;
  uint64_t most = 0;
  for (const PortRef rail : facts_.rails_of(switch_port.peer().node())) {
    if (rail == switch_port.peer() || !at(rail.peer()).is_known) continue;
    // A rail that has counted for less time may have seen the same boots before.
    if (!at(switch_port).is_total && at(rail.peer()).counted_from > at(switch_port).counted_from) continue;
    others.push_back(rail.peer());
    most = std::max(most, at(rail.peer()).count);
  }
  const uint64_t surplus = excess(at(switch_port).count, most + restarts_of(switch_port.node()));
  const bool stands_out = at(switch_port).is_total ? total_stands_out(switch_port, others, surplus)
                                                   : change_stands_out(switch_port, others, most, surplus);
  return stands_out ? surplus : 0;
}

/// With no other rail to compare, only a very high count rules out reboots.
uint64_t LinkDownCauses::excess_over_any_host(PortRef switch_port, PortRef adapter) const {
  const uint64_t count = at(switch_port).count;
  if (count <= Limits::per_boot) return 0;
  for (const PortRef rail : adapter ? facts_.rails_of(adapter.node()) : std::vector<PortRef>()) {
    if (rail != adapter && at(rail.peer()).count > 0) return 0;
  }
  const auto seconds = at(switch_port).is_total ? std::nullopt : facts_.delta(switch_port).seconds();
  return (seconds ? is_too_often_for_boots(switch_port, adapter, *seconds)
                  : is_too_many_for_boots(switch_port))
             ? count
             : 0;
}

}  // namespace rdmakit
