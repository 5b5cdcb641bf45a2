#include "source/mad/lid_check.hpp"

#include <fmt/format.h>

#include "source/mad/smp_attributes.hpp"

namespace rdmakit {
namespace {

/// Nothing if the reply comes from the port; otherwise, who it came from.
std::optional<Guid> impostor(const FabricPort& port, const NodeInfo& info) {
  const bool same =
      info.guid == port.node->guid && (port.node->is_switch() || info.entry_port == port.number);
  return same ? std::nullopt : std::optional(info.guid);
}

void update_link(Fabric& fabric, FabricPort& port, SmpData port_info, PortManagement management) {
  management.lid = port.lid;  // It has been confirmed, and queries to it are under way.
  const bool was_up = port.link_is_up();
  apply_port_info(port, port_info, management);
  if (FabricPort* adapter = port.peer; adapter != nullptr && !adapter->node->is_switch()) {
    adapter->rate = port.rate;
    adapter->state = port.state;
    adapter->physical_state = port.physical_state;
  }
  if (port.link_is_down()) disconnect(port);
  if (port.link_is_up() && !was_up) {
    fabric.gaps.push_back(gap_at(GapKind::silent_neighbor, port));
    fabric.gaps.back().reason = "its link is newer than the cache";
  }
}

}  // namespace

void verify_lid(MadEngine& engine, Fabric& fabric, const PortGroup& group, std::function<void(bool)> then) {
  auto done = [&fabric, group, then = std::move(then)](const MadReply& reply) {
    if (!reply.ok()) {
      record_failure(fabric, gap_at(GapKind::node_query, group), smp_attribute_name(IB_ATTR_NODE_INFO),
                     reply);
    } else if (const auto other = impostor(*group[0], decode_node_info(reply.payload))) {
      fabric.gaps.push_back(gap_at(GapKind::stale_lid, group));
      fabric.gaps.back().reason = fmt::format("its LID leads to {}", guid_text(*other));
    } else {
      return then(true);
    }
    for (FabricPort* port : group) port->counters = {};
    then(false);
  };
  engine.submit(engine.agent(subnet_agent_at(*group[0]->lid)), {IB_ATTR_NODE_INFO}, std::move(done));
}

void refresh_switch_links(MadEngine& engine, Fabric& fabric, const FabricNode& node) {
  MadEngine::Agent& agent = engine.agent(subnet_agent_at(*node.ports[0]->lid));
  engine.submit(agent, {IB_ATTR_PORT_INFO, 0}, [&](const MadReply& of_port_0) {
    const auto management =
        of_port_0.ok() ? std::optional(decode_port_management(of_port_0.payload)) : std::nullopt;
    for (FabricPort* port : node.ports) {
      if (!port->selected && (port->peer == nullptr || !port->peer->selected)) continue;
      engine.submit(
          agent, {IB_ATTR_PORT_INFO, port->number}, [&fabric, port, management](const MadReply& reply) {
            if (reply.ok() && management) return update_link(fabric, *port, reply.payload, *management);
            record_failure(fabric, gap_at(GapKind::node_query, *port), smp_attribute_name(IB_ATTR_PORT_INFO),
                           reply.ok() ? MadReply{MadOutcome::no_answer} : reply);
          });
    }
  });
}

}  // namespace rdmakit
