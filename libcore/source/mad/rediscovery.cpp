#include <utility>

#include "source/mad/discovery_walk.hpp"

#include "model/fabric/planes.hpp"

// A cable cannot be pulled, moved or retrained, nor its adapter replaced, without its switch port counting
// it. So where that count stands still, the remembered cable holds. Each switch is still entered by one cable
// that is really crossed, and each switch and adapter is asked for its LID, so counters are never fetched
// from an old address.
namespace rdmakit {
namespace {

/// PortInfo shows FDR10 as QDR.
bool is_same_link(const Port& before, const Port& now) {
  std::optional<LinkRate> rate = before.rate;
  if (rate->speed == LinkSpeed::fdr10) rate->speed = LinkSpeed::qdr;
  return now.state == before.state && now.lid == before.lid && now.rate == rate;
}

}  // namespace

bool Discovery::recall_name(NodeRef node) {
  const NodeRef known = memory_ != nullptr ? memory_->recall(node->guid) : NodeRef();
  if (known) builder_.edit(node).name = own_name_of(*known);
  return static_cast<bool>(known);
}

bool Discovery::defer(PortRef port) {
  const Relay& relay = relays_.at(port.node());
  if (memory_ == nullptr || !relay.management || relay.troubled || port.peer()) return false;
  const PortRef before = memory_->recall_cable(port);
  if (!before) return false;
  const NodeRef far = before.peer().node();
  if (far->is_switch() && !builder_.topology().find_node(far->guid) && approached_.insert(far).second)
    return false;
  deferred_.emplace(port, before);
  return true;
}

void Discovery::hear_of_errors(PortRef port) {
  const auto entry = deferred_.find(port);
  if (entry == deferred_.end()) return;
  const PortRef before = entry->second;
  const bool has_stayed_up = memory_->has_stayed_up(before, builder_.sweep().sample(port));
  // A cable between switches waits for the counters of its other end.
  if (has_stayed_up && before.peer().node()->is_switch()) return;
  deferred_.erase(entry);
  has_stayed_up ? confirm_adapter(port, before) : visit_switch_port(port);
}

void Discovery::confirm_adapter(PortRef port, PortRef before) {
  const PortRef adapter = before.peer();
  Agent* agent = agent_at_far_end(port);
  if (agent == nullptr) return visit_switch_port(port);
  agent->use_key(engine_.keys().of(adapter->port_guid));
  engine_.get(*agent, attribute::port_info, adapter->number, [=, this](const Reply<PortInfo>& reply) {
    Port now{adapter->number};
    apply_port_info(now, reply.value, reply.value.management);
    const NodeRef known = builder_.topology().find_node(adapter.node()->guid);
    const bool is_taken = port.peer() || (known && (known->is_switch() || known.port(adapter->number)));
    if (!reply.ok() || !is_same_link(*adapter, now) || is_taken) return visit_switch_port(port);
    const NodeRef node = builder_.add_node(adapter.node()->guid);
    if (!known) {
      const Node& was = *adapter.node();
      builder_.edit(node) = {.guid = was.guid,
                             .type = was.type,
                             .name = std::string(own_name_of(was)),
                             .vendor_id = was.vendor_id,
                             .device_id = was.device_id};
    }
    const PortRef entry = builder_.add_port(node, adapter->number);
    recall_link(port, before, *relays_.at(port.node()).management);
    recall_link(entry, adapter, reply.value.management);
    builder_.connect(port, entry);
    recalled_adapters_.emplace_back(entry, adapter, agent);
    announce({entry}, *agent);
  });
}

void Discovery::recall_link(PortRef port, PortRef before, const PortManagement& management) {
  Port& now = builder_.edit(port) = *before;
  now.label.clear();
  now.subnet.clear();
  apply_port_management(now, management);
}

/// Returns false if the cable must really be crossed.
bool Discovery::recall_cable(PortRef port, PortRef before) {
  const PortRef far = builder_.topology().find_port(before.peer().node()->guid, before.peer()->number);
  const auto has_stayed_up = [&](PortRef end, PortRef was) {
    return !end.peer() && memory_->has_stayed_up(was, builder_.sweep().sample(end));
  };
  if (!deferred_.contains(far) || !has_stayed_up(port, before) || !has_stayed_up(far, before.peer()))
    return false;
  deferred_.erase(far);
  builder_.connect(port, far);
  for (const auto& [end, was] : {std::pair(port, before), std::pair(far, before.peer())}) {
    recall_link(end, was, *relays_.at(end.node()).management);
    Relay& far_switch = relays_.at(end.peer().node());
    const Agent* detour = far_switch.troubled ? agent_at_far_end(end) : nullptr;
    if (detour != nullptr) far_switch.detour = detour->destination().route;
  }
  return true;
}

void Discovery::settle_deferred() {
  while (!deferred_.empty()) {
    while (!deferred_.empty()) {
      const auto entry = deferred_.extract(deferred_.begin());
      if (!recall_cable(entry.key(), entry.mapped())) visit_switch_port(entry.key());
    }
    engine_.run();
  }
}

/// If a switch port was cleared at the wrong moment, only the adapter's own counters tell that it may be
/// another.
void Discovery::verify_restarted_adapters() {
  for (const auto& [port, before, agent] : recalled_adapters_) {
    if (!memory_->may_have_restarted(before, builder_.sweep().sample(port))) continue;
    engine_.get(*agent, attribute::node_info, 0,
                [this, guid = port.node()->guid](const Reply<NodeInfo>& reply) {
                  if (reply.outcome != MadOutcome::deadline && reply.value.guid != guid)
                    memory_->is_disproved = true;
                });
    read_description(port.node(), *agent);
  }
  engine_.run();
}

}  // namespace rdmakit
