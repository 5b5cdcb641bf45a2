#include "base/error.hpp"
#include "source/mad/discovery_walk.hpp"

namespace rdmakit {

RelayAgents Discovery::run() {
  Agent& self = engine_.agent(directed_to({}, engine_.keys().of(engine_.own_port_guid())));
  engine_.get(self, attribute::node_info, 0, [&](const Reply<NodeInfo>& reply) { start(reply, self); });
  engine_.run();
  settle_deferred();
  verify_restarted_adapters();
  memory_ = nullptr;
  take_detours();
  for (auto& [port, gap] : uncrossed_) {
    if (!port.peer()) gaps_.push_back(std::move(gap));
  }
  RelayAgents agents;
  for (const auto& [node, relay] : relays_) agents.emplace(node, relay.agent);
  return agents;
}

/// Sends a query to a known node; a failure becomes a gap before `done` hears of it.
template <class Value, class Handler>
void Discovery::ask(Agent& agent, NodeRef node, const Attribute<Value>& attribute, PortNumber port,
                    Handler done) {
  engine_.get(agent, attribute, port,
              [this, &agent, node, port, done = std::move(done)](const Reply<Value>& reply) {
                if (!reply.ok() && !reply.declined()) {
                  Gap gap{.kind = GapKind::node_query,
                          .guid = node->guid,
                          .route = route_text(agent.destination().route)};
                  if (port != 0) gap.port = port;
                  record_failure(builder_.sweep(), std::move(gap), reply);
                  if (node->is_switch()) relays_.at(node).troubled = true;
                }
                done(reply);
              });
}

void Discovery::start(const Reply<NodeInfo>& reply, Agent& agent) {
  if (reply.outcome == MadOutcome::deadline)
    throw Failure("the deadline passed before anything was read; raise it");
  const NodeInfo& info = reply.value;
  if (!reply.ok() || !info.plausible()) {
    throw Failure(
        "this host's own port does not give its NodeInfo ({}); if the fabric has an M_Key, give it with -y",
        reply.reason());
  }
  const NodeRef node = add_node(info);
  Relay& relay = relays_[node] = {&agent, info.port_guid};
  read_description(node, agent);
  if (node->is_switch()) return visit_switch(node, relay);
  const PortRef port = builder_.add_port(node, info.entry_port);
  builder_.edit(port).port_guid = info.port_guid;
  visit_end_port(port, agent);
  cross_cable(port);
}

NodeRef Discovery::add_node(const NodeInfo& info) {
  const NodeRef node = builder_.add_node(info.guid);
  apply_node_info(builder_.edit(node), info);
  port_counts_[node.id()] = info.port_count;
  return node;
}

void Discovery::visit_switch(NodeRef node, Relay& relay) {
  const auto add_port = [this, node, &relay](unsigned number) {
    builder_.edit(builder_.add_port(node, static_cast<PortNumber>(number))).port_guid = relay.port_guid;
  };
  for (unsigned number = 1; number <= port_counts_.at(node.id()); ++number) add_port(number);
  const bool had_lid = relay.management.has_value();
  const auto one_basic_done = [this, node, &relay, had_lid] {
    if (--relay.unanswered_basics > 0) return;
    visit_switch_ports(node, relay);
    if (relay.management && !had_lid && node.port_count() > 0) announce(node.ports(), *relay.agent);
  };
  relay.unanswered_basics = 2;
  ask(*relay.agent, node, attribute::port_info, 0, [&relay, one_basic_done](const Reply<PortInfo>& reply) {
    if (reply.ok()) relay.management = reply.value.management;
    one_basic_done();
  });
  if (const NodeRef known = memory_ != nullptr ? memory_->recall(node->guid) : NodeRef()) {
    if (known.port(0)) add_port(0);
    return one_basic_done();
  }
  ask(*relay.agent, node, attribute::switch_info, 0,
      [add_port, one_basic_done](const Reply<SwitchInfo>& reply) {
        if (reply.value.enhanced_port_0) add_port(0);
        one_basic_done();
      });
}

void Discovery::visit_switch_ports(NodeRef node, Relay& relay) {
  for (const PortRef port : node.ports()) {
    if (relay.management) {
      builder_.edit(port).lid = relay.management->lid;
      builder_.edit(port).announces_manager = relay.management->announces_manager;
    }
    if (!defer(port)) visit_switch_port(port);
  }
}

void Discovery::visit_switch_port(PortRef port) {
  const Relay& relay = relays_.at(port.node());
  Agent& agent = *relay.agent;
  ask(agent, port.node(), attribute::port_info, port->number,
      [this, port, &agent, &relay](const Reply<PortInfo>& reply) {
        if (reply.ok()) take_port_info(port, agent, reply.value, relay.management);
        // Even if the port's state was lost, the node beyond it may answer.
        if (port->number != 0 && (port->link_is_up() || (!reply.ok() && !agent.record().has_lapsed())))
          cross_cable(port);
      });
}

void Discovery::visit_end_port(PortRef port, Agent& agent) {
  ask(agent, port.node(), attribute::port_info, port->number,
      [this, port, &agent](const Reply<PortInfo>& reply) {
        if (!reply.ok()) return;
        take_port_info(port, agent, reply.value, reply.value.management);
        announce({port}, agent);
      });
}

void Discovery::announce(PortGroup group, const Agent& agent) {
  if (const auto lid = group[0]->lid) engine_.performance_agent(*lid).shares_chip_with(agent);
  const bool has_deferred = memory_ != nullptr && group[0].node()->is_switch();
  on_addressed_(std::move(group),
                has_deferred ? PortListener([this](PortRef port) { hear_of_errors(port); }) : nullptr);
}

void Discovery::read_description(NodeRef node, Agent& agent) {
  if (node->is_switch() && recall_name(node)) return;
  ask(agent, node, attribute::node_description, 0, [this, node](const Reply<std::string>& reply) {
    if (reply.ok()) builder_.edit(node).name = reply.value;
  });
}

void Discovery::take_port_info(PortRef port, Agent& agent, const PortInfo& info,
                               const std::optional<PortManagement>& management) {
  apply_port_info(builder_.edit(port), info, management);
  const bool may_be_fdr10 = port->rate && port->rate->speed == LinkSpeed::qdr;
  if (!may_be_fdr10 || !attribute::mellanox_port_info.is_offered({*port.node()})) return;
  ask(agent, port.node(), attribute::mellanox_port_info, port->number,
      [this, port](const Reply<MellanoxPortInfo>& reply) {
        if (reply.ok()) apply_mellanox_port_info(builder_.edit(port), reply.value);
        if (!reply.ok() && !reply.declined()) builder_.edit(port).rate.reset();  // QDR or FDR10: nobody said.
      });
}

/// Null where directed routes cannot go on.
MadEngine::Agent* Discovery::agent_at_far_end(PortRef port) {
  const auto relay = relays_.find(port.node());
  if (relay == relays_.end()) return nullptr;
  Route route = relay->second.agent->destination().route;
  if (route.size() == longest_route) return nullptr;
  route.push_back(port->number);
  return &engine_.agent(directed_to(std::move(route), engine_.keys().of_far_end(*port)));
}

void Discovery::cross_cable(PortRef port) {
  if (port.peer()) return;
  Agent* agent = agent_at_far_end(port);
  if (agent == nullptr) {
    uncrossed_[port] = gap_at(GapKind::too_far, port);
    relays_.at(port.node()).troubled = true;
    return;
  }
  const auto done = [this, port, agent](const Reply<NodeInfo>& reply) {
    uncrossed_.erase(port);
    if (reply.ok() && reply.value.plausible()) return arrive(port, *agent, reply.value);
    if (reply.outcome == MadOutcome::deadline || (port.node()->is_switch() && !port->link_is_up())) return;
    Gap& gap = uncrossed_[port] = gap_at(GapKind::silent_neighbor, port);
    gap.attribute = reply.attribute->name;
    gap.reason = reply.ok() ? MadResult{MadOutcome::garbled}.reason() : reply.reason();
    gap.route = route_text(agent->destination().route);
  };
  // By the time of its turn, the cable may have been crossed from the other side.
  engine_.get(*agent, attribute::node_info, 0, done, [port] { return !port.peer(); });
}

void Discovery::arrive(PortRef from, Agent& agent, const NodeInfo& info) {
  const NodeRef known = builder_.topology().find_node(info.guid);
  // Nobody has said how many ports a remembered adapter has.
  if (known && (known->type != info.type ||
                port_counts_.try_emplace(known.id(), info.port_count).first->second != info.port_count))
    return report_conflict(GapKind::duplicate_guid, from, known);
  const NodeRef node = known ? known : add_node(info);
  const bool port_is_new = !node.port(info.entry_port);
  const PortRef entry = builder_.add_port(node, info.entry_port);
  if (entry.peer() == from) return;
  if (from.peer()) return report_conflict(GapKind::changed, from, node);
  if (entry.peer()) return settle_conflict(from, entry);
  builder_.connect(from, entry);
  builder_.edit(entry).port_guid = info.port_guid;
  agent.use_key(engine_.keys().of(info.port_guid));

  if (!known) read_description(node, agent);
  if (!node->is_switch()) {
    if (port_is_new) visit_end_port(entry, agent);
  } else if (!relays_.contains(node)) {
    visit_switch(node, relays_[node] = {&agent, info.port_guid});
  } else if (auto& detour = relays_.at(node).detour;
             !detour || agent.destination().route.size() <= detour->size()) {
    detour = agent.destination().route;
  }
}

/// Two cables lead to one port. Either two nodes share a GUID, and the first cable still leads to one of
/// them, or the cable was moved while we looked.
void Discovery::settle_conflict(PortRef from, PortRef claimed) {
  const NodeRef node = claimed.node();
  Agent* agent = agent_at_far_end(claimed.peer());
  if (agent == nullptr) return report_conflict(GapKind::duplicate_guid, from, node);
  engine_.get(*agent, attribute::node_info, 0, [this, from, node](const Reply<NodeInfo>& reply) {
    const bool still_there = reply.ok() && reply.value.guid == node->guid;
    report_conflict(still_there ? GapKind::duplicate_guid : GapKind::changed, from, node);
  });
}

void Discovery::report_conflict(GapKind kind, PortRef from, NodeRef node) {
  gaps_.push_back(gap_at(kind, from));
  gaps_.back().reason = guid_text(node->guid);
}

/// One bad cable must not cost a switch that has other cables, nor what lies behind that switch.
void Discovery::take_detours() {
  for (auto& [node, relay] : relays_) {
    if (!relay.troubled || !relay.detour || engine_.missed_deadline()) continue;
    std::erase_if(gaps_, [guid = node->guid](const Gap& gap) {
      return gap.guid == guid && gap.kind == GapKind::node_query;
    });
    relay.agent = &engine_.agent(directed_to(*relay.detour, engine_.keys().of(relay.port_guid)));
    read_description(node, *relay.agent);
    visit_switch(node, relay);
  }
  engine_.run();
}

RelayAgents discover(MadEngine& engine, SweepBuilder& builder, const OnAddressed& on_addressed,
                     SweepMemory* memory) {
  return Discovery(engine, builder, on_addressed, memory).run();
}

}  // namespace rdmakit
