#include "source/mad/lid_check.hpp"

namespace rdmakit {
namespace {

bool comes_from(PortRef port, const NodeInfo& info) {
  return info.guid == port.node()->guid && (port.node()->is_switch() || info.entry_port == port->number);
}

void update_link(SweepBuilder& builder, PortRef port, const PortInfo& info, PortManagement management) {
  management.lid = port->lid;  // It has been confirmed, and queries to it are under way.
  const bool was_up = port->link_is_up();
  apply_port_info(builder.edit(port), info, management);
  if (port.peer() && !port.peer().node()->is_switch()) {
    Port& adapter = builder.edit(port.peer());
    adapter.rate = port->rate;
    adapter.state = port->state;
    adapter.physical_state = port->physical_state;
  }
  if (port->link_is_down()) builder.disconnect(port);
  if (port->link_is_up() && !was_up) {
    Gap gap = gap_at(GapKind::silent_neighbor, port);
    gap.reason = "its link is newer than the cache";
    builder.add_gap(std::move(gap));
  }
}

}  // namespace

void verify_lid(SubnetAgents& agents, Sweep& sweep, const PortGroup& group,
                std::function<void()> if_confirmed) {
  // `doubt` is empty if the LID is right.
  const auto settle = [&sweep, group, if_confirmed = std::move(if_confirmed)](const MadResult& result,
                                                                              std::string doubt) {
    if (!result.ok()) {
      record_failure(sweep, gap_at(GapKind::node_query, group), result);
    } else if (!doubt.empty()) {
      sweep.gaps.push_back(gap_at(GapKind::stale_lid, group));
      sweep.gaps.back().reason = std::move(doubt);
    } else {
      if (if_confirmed) if_confirmed();
      return;
    }
    for (const PortRef port : group) sweep.sample(port) = {};
  };
  const PortRef port = group[0];
  MadEngine::Agent& agent = agents.of(port);
  if (agent.destination().management_class == MadClass::directed) {
    return agents.engine().get(agent, attribute::port_info, port.node()->is_switch() ? 0 : port->number,
                               [settle, port](const Reply<PortInfo>& reply) {
                                 settle(reply,
                                        reply.value.management.lid == port->lid ? "" : "its LID has changed");
                               });
  }
  agents.engine().get(agent, attribute::node_info, 0, [settle, port](const Reply<NodeInfo>& reply) {
    settle(reply, comes_from(port, reply.value) ? "" : "its LID leads to " + guid_text(reply.value.guid));
  });
}

void refresh_switch_links(SubnetAgents& agents, SweepBuilder& builder, NodeRef node) {
  MadEngine& engine = agents.engine();
  MadEngine::Agent& agent = agents.of(node.first_port());
  engine.get(
      agent, attribute::port_info, 0, [&engine, &builder, &agent, node](const Reply<PortInfo>& of_port_0) {
        Sweep& sweep = builder.sweep();
        for (const PortRef port : node.ports()) {
          if (!sweep.selected.contains_cable(port)) continue;
          if (!of_port_0.ok()) {
            record_failure(sweep, gap_at(GapKind::node_query, port), of_port_0);
            continue;
          }
          engine.get(agent, attribute::port_info, port->number,
                     [&builder, port, management = of_port_0.value.management](const Reply<PortInfo>& reply) {
                       if (reply.ok()) return update_link(builder, port, reply.value, management);
                       record_failure(builder.sweep(), gap_at(GapKind::node_query, port), reply);
                     });
        }
      });
}

}  // namespace rdmakit
