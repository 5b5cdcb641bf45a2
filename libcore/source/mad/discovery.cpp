#include "source/mad/discovery.hpp"

#include <map>

#include "base/error.hpp"
#include "source/mad/smp_attributes.hpp"

namespace rdmakit {
namespace {

using Agent = MadEngine::Agent;

Route extended_by(Route route, PortNumber port) {
  route.push_back(port);
  return route;
}

class Discovery {
 public:
  Discovery(MadEngine& engine, Fabric& fabric, const std::function<void(PortGroup)>& on_addressed)
      : engine_(engine), fabric_(fabric), on_addressed_(on_addressed) {}

  void run();

 private:
  /// A node that SMPs can pass through: a switch, or this host.
  struct Hub {
    Agent* agent = nullptr;
    Guid port_guid = 0;
    std::optional<PortManagement> management;
    std::optional<Route> detour;  ///< Another way in, should the first one fail.
    unsigned unanswered_basics = 0;
    bool troubled = false;
  };

  void ask(Agent& agent, const FabricNode& node, Query query, std::function<void(const MadReply&)> done);
  void start(const MadReply& reply, Agent& agent);
  void visit_switch(FabricNode& node, Hub& hub);
  void visit_switch_ports(FabricNode& node, Hub& hub);
  void visit_end_port(FabricPort& port, Agent& agent);
  void read_description(FabricNode& node, Agent& agent);
  void take_port_info(FabricPort& port, Agent& agent, SmpData info,
                      const std::optional<PortManagement>& management);
  void cross_cable(FabricPort& port);
  void arrive(FabricPort& from, Agent& agent, const NodeInfo& info);
  void settle_conflict(FabricPort& from, FabricPort& claimed);
  void report_conflict(GapKind kind, FabricPort& from, const FabricNode& node);
  void take_detours();

  MadEngine& engine_;
  Fabric& fabric_;
  const std::function<void(PortGroup)>& on_addressed_;
  std::map<Guid, Hub> hubs_;
  std::unordered_map<Guid, PortNumber> port_counts_;
  /// Cables that could not be crossed. They become gaps unless they are crossed from the other side.
  std::map<std::pair<Guid, PortNumber>, Gap> uncrossed_;
};

void Discovery::run() {
  Agent& self = engine_.agent(directed_to({}));
  engine_.submit(self, {IB_ATTR_NODE_INFO}, [&](const MadReply& reply) { start(reply, self); });
  engine_.run();
  take_detours();
  for (auto& [place, gap] : uncrossed_) {
    if (fabric_.find_port(place.first, place.second)->peer == nullptr) fabric_.gaps.push_back(std::move(gap));
  }
}

/// Sends a query to a known node; a failure becomes a gap before `done` hears of it.
void Discovery::ask(Agent& agent, const FabricNode& node, Query query,
                    std::function<void(const MadReply&)> done) {
  engine_.submit(agent, query, [this, &agent, &node, query, done = std::move(done)](const MadReply& reply) {
    const bool optional = query.attribute == IB_ATTR_MLNX_EXT_PORT_INFO && reply.status != 0;
    if (!reply.ok() && !optional) {
      Gap gap{.kind = GapKind::node_query, .guid = node.guid, .route = route_text(agent.destination().route)};
      if (query.port != 0) gap.port = query.port;
      record_failure(fabric_, std::move(gap), smp_attribute_name(query.attribute), reply);
      if (node.is_switch()) hubs_.at(node.guid).troubled = true;
    }
    done(reply);
  });
}

void Discovery::start(const MadReply& reply, Agent& agent) {
  if (reply.outcome == MadOutcome::deadline)
    throw Failure("the deadline passed before anything was read; raise it");
  if (!reply.ok() || !decode_node_info(reply.payload).plausible()) {
    throw Failure(
        "this host's own port does not give its NodeInfo ({}); if the fabric has an M_Key, give it with -y",
        reply.reason());
  }
  const NodeInfo info = decode_node_info(reply.payload);
  FabricNode& node = fabric_.node(info.guid);
  apply_node_info(node, info);
  port_counts_[node.guid] = info.port_count;
  Hub& hub = hubs_[node.guid] = {&agent, info.port_guid};
  if (node.is_switch()) return visit_switch(node, hub);
  FabricPort& port = fabric_.port(node, info.entry_port);
  port.port_guid = info.port_guid;
  read_description(node, agent);
  visit_end_port(port, agent);
  cross_cable(port);
}

void Discovery::visit_switch(FabricNode& node, Hub& hub) {
  for (unsigned number = 1; number <= port_counts_.at(node.guid); ++number) {
    fabric_.port(node, static_cast<PortNumber>(number)).port_guid = hub.port_guid;
  }
  const bool had_lid = hub.management.has_value();
  const auto one_basic_done = [this, &node, &hub, had_lid] {
    if (--hub.unanswered_basics > 0) return;
    visit_switch_ports(node, hub);
    if (hub.management && !had_lid && !node.ports.empty()) on_addressed_(node.ports);
  };
  hub.unanswered_basics = 2;
  ask(*hub.agent, node, {IB_ATTR_PORT_INFO, 0}, [&hub, one_basic_done](const MadReply& reply) {
    if (reply.ok()) hub.management = decode_port_management(reply.payload);
    one_basic_done();
  });
  ask(*hub.agent, node, {IB_ATTR_SWITCH_INFO}, [this, &node, &hub, one_basic_done](const MadReply& reply) {
    // Only an enhanced port 0 has counters.
    if (reply.ok() && field(reply.payload, IB_SW_ENHANCED_PORT0_F) != 0)
      fabric_.port(node, 0).port_guid = hub.port_guid;
    one_basic_done();
  });
}

void Discovery::visit_switch_ports(FabricNode& node, Hub& hub) {
  Agent& agent = *hub.agent;
  for (FabricPort* port : node.ports) {
    if (hub.management) port->lid = hub.management->lid;
    ask(agent, node, {IB_ATTR_PORT_INFO, port->number}, [this, port, &agent, &hub](const MadReply& reply) {
      if (reply.ok()) take_port_info(*port, agent, reply.payload, hub.management);
      // Even if the port's state was lost, the node beyond it may answer.
      if (port->number != 0 && (port->link_is_up() || (!reply.ok() && !agent.is_silent())))
        cross_cable(*port);
    });
  }
  read_description(node, agent);
}

void Discovery::visit_end_port(FabricPort& port, Agent& agent) {
  ask(agent, *port.node, {IB_ATTR_PORT_INFO, port.number}, [this, &port, &agent](const MadReply& reply) {
    if (!reply.ok()) return;
    take_port_info(port, agent, reply.payload, decode_port_management(reply.payload));
    on_addressed_({&port});
  });
}

void Discovery::read_description(FabricNode& node, Agent& agent) {
  ask(agent, node, {IB_ATTR_NODE_DESC}, [&node](const MadReply& reply) {
    if (reply.ok()) node.name = decode_description(reply.payload);
  });
}

void Discovery::take_port_info(FabricPort& port, Agent& agent, SmpData info,
                               const std::optional<PortManagement>& management) {
  apply_port_info(port, info, management);
  if (!may_be_fdr10(port)) return;
  ask(agent, *port.node, {IB_ATTR_MLNX_EXT_PORT_INFO, port.number}, [&port](const MadReply& reply) {
    if (reply.ok()) apply_mellanox_port_info(port, reply.payload);
    if (!reply.ok() && reply.status == 0) port.rate.reset();  // QDR or FDR10: nobody said.
  });
}

void Discovery::cross_cable(FabricPort& port) {
  if (port.peer != nullptr) return;
  const std::pair place(port.node->guid, port.number);
  const Route& route = hubs_.at(port.node->guid).agent->destination().route;
  if (route.size() == longest_route) {
    uncrossed_[place] = gap_at(GapKind::too_far, port);
    hubs_.at(port.node->guid).troubled = true;
    return;
  }
  Agent& agent = engine_.agent(directed_to(extended_by(route, port.number)));
  const auto done = [this, &port, &agent, place](const MadReply& reply) {
    uncrossed_.erase(place);
    if (reply.ok() && decode_node_info(reply.payload).plausible()) {
      return arrive(port, agent, decode_node_info(reply.payload));
    }
    if (reply.outcome == MadOutcome::deadline || (port.node->is_switch() && !port.link_is_up())) return;
    Gap& gap = uncrossed_[place] = gap_at(GapKind::silent_neighbor, port);
    gap.attribute = smp_attribute_name(IB_ATTR_NODE_INFO);
    gap.reason = reply.ok() ? MadReply{MadOutcome::garbled}.reason() : reply.reason();
    gap.route = route_text(agent.destination().route);
  };
  // By the time of its turn, the cable may have been crossed from the other side.
  engine_.submit(agent, {IB_ATTR_NODE_INFO}, done, [&port] { return port.peer == nullptr; });
}

void Discovery::arrive(FabricPort& from, Agent& agent, const NodeInfo& info) {
  const bool is_new = fabric_.find_node(info.guid) == nullptr;
  FabricNode& node = fabric_.node(info.guid);
  if (is_new) {
    apply_node_info(node, info);
    port_counts_[node.guid] = info.port_count;
  } else if (node.type != info.type || port_counts_.at(node.guid) != info.port_count) {
    return report_conflict(GapKind::duplicate_guid, from, node);
  }
  const bool port_is_new = node.find_port(info.entry_port) == nullptr;
  FabricPort& entry = fabric_.port(node, info.entry_port);
  if (entry.peer == &from) return;
  if (from.peer != nullptr) return report_conflict(GapKind::changed, from, node);
  if (entry.peer != nullptr) return settle_conflict(from, entry);
  connect(from, entry);
  entry.port_guid = info.port_guid;

  if (!node.is_switch()) {
    if (is_new) read_description(node, agent);
    if (port_is_new) visit_end_port(entry, agent);
  } else if (is_new) {
    visit_switch(node, hubs_[node.guid] = {&agent, info.port_guid});
  } else if (auto& detour = hubs_.at(node.guid).detour;
             !detour || agent.destination().route.size() <= detour->size()) {
    detour = agent.destination().route;
  }
}

/// Two cables lead to one port. Either two nodes share a GUID, and the first cable still leads to one of
/// them, or the cable was moved while we looked.
void Discovery::settle_conflict(FabricPort& from, FabricPort& claimed) {
  const FabricPort& first = *claimed.peer;
  const auto hub = hubs_.find(first.node->guid);
  if (hub == hubs_.end() || hub->second.agent->destination().route.size() == longest_route) {
    return report_conflict(GapKind::duplicate_guid, from, *claimed.node);
  }
  Agent& agent =
      engine_.agent(directed_to(extended_by(hub->second.agent->destination().route, first.number)));
  engine_.submit(agent, {IB_ATTR_NODE_INFO}, [this, &from, &claimed](const MadReply& reply) {
    const bool still_there = reply.ok() && decode_node_info(reply.payload).guid == claimed.node->guid;
    report_conflict(still_there ? GapKind::duplicate_guid : GapKind::changed, from, *claimed.node);
  });
}

void Discovery::report_conflict(GapKind kind, FabricPort& from, const FabricNode& node) {
  Gap gap = gap_at(kind, from);
  gap.reason = guid_text(node.guid);
  fabric_.gaps.push_back(std::move(gap));
}

/// One bad cable must not cost a switch that has other cables, nor what lies behind that switch.
void Discovery::take_detours() {
  for (auto& [guid, hub] : hubs_) {
    if (!hub.troubled || !hub.detour || engine_.missed_deadline()) continue;
    std::erase_if(fabric_.gaps, [node = guid](const Gap& gap) {
      return gap.guid == node && gap.kind == GapKind::node_query;
    });
    hub.agent = &engine_.agent(directed_to(*hub.detour));
    visit_switch(fabric_.node(guid), hub);
  }
  engine_.run();
}

}  // namespace

void discover(MadEngine& engine, Fabric& fabric, const std::function<void(PortGroup)>& on_addressed) {
  Discovery(engine, fabric, on_addressed).run();
}

}  // namespace rdmakit
