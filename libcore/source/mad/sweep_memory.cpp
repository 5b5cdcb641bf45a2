#include "source/mad/sweep_memory.hpp"

#include <algorithm>

#include "model/delta.hpp"

namespace rdmakit {
namespace {

bool has_a_fallen_counter(const Delta<PortCounter>& delta) {
  bool has_fallen = false;
  delta.for_each([&](PortCounter, const Change& change) { has_fallen = has_fallen || change.cleared_from; });
  return has_fallen;
}

}  // namespace

bool SweepMemory::is_due(Guid guid, PortNumber port) const {
  constexpr uint64_t turns = 10;
  // GUIDs come in even steps, which a multiplication by this odd number spreads.
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return ((guid * golden_ratio >> 32) + port + turn_) % turns == 0;
}

NodeRef SweepMemory::recall(Guid guid) const {
  const NodeRef node = is_due(guid, 0) ? NodeRef() : earlier_.topology->find_node(guid);
  const auto is_its_gap = [&](const Gap& gap) { return gap.guid == guid && gap.kind == GapKind::node_query; };
  return node && std::none_of(earlier_.gaps.begin(), earlier_.gaps.end(), is_its_gap) ? node : NodeRef();
}

PortRef SweepMemory::recall_cable(PortRef port) const {
  const PortRef before = earlier_.topology->find_port(port.node()->guid, port->number);
  const auto was_active = [](PortRef end) { return end && end->state == PortState::active && end->rate; };
  if (!was_active(before) || !was_active(before.peer())) return {};
  const PortRef peer = before.peer();
  if (!peer.node()->is_switch()) return recall(peer.node()->guid) ? before : PortRef();
  const auto [guid, number] =
      std::min(std::pair(before.node()->guid, before->number), std::pair(peer.node()->guid, peer->number));
  return is_due(guid, number) ? PortRef() : before;
}

bool SweepMemory::has_stayed_up(PortRef before, const PortSample& now) const {
  const Delta delta(&earlier_.sample(before), now);
  const auto stood_still = [&](PortCounter counter) {
    const auto change = delta[counter];
    return change && !change->is_total && change->exact() && change->count == 0;
  };
  // A counter that fell means a clear or a restart, either of which may have hidden a link-down.
  return stood_still(PortCounter::link_downed) && stood_still(PortCounter::link_recoveries) &&
         !has_a_fallen_counter(delta);
}

bool SweepMemory::may_have_restarted(PortRef before, const PortSample& now) const {
  const Delta delta(&earlier_.sample(before), now);
  return has_a_fallen_counter(delta) || delta[PortCounter::link_downed].value_or(Change()).count > 0;
}

}  // namespace rdmakit
