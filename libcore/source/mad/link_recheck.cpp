#include "source/mad/link_recheck.hpp"

#include <set>

namespace rdmakit {
namespace {

bool is_failed_query(const Gap& gap) {
  return (gap.kind == GapKind::node_query || gap.kind == GapKind::counter_query) &&
         !gap.attribute.ends_with("Details");
}

/// Each cable once, by the end that is nearer to this host, which is reached without crossing it.
std::set<PortRef> links_between_switches(const RelayAgents& relays) {
  std::set<PortRef> links;
  const auto distance = [&](NodeRef node) {
    return std::pair(relays.at(node)->destination().route.size(), node);
  };
  for (const auto& [node, agent] : relays) {
    for (const PortRef port : node.ports()) {
      if (port.peer() && relays.contains(port.peer().node()) && distance(node) < distance(port.peer().node()))
        links.insert(port);
    }
  }
  return links;
}

std::set<PortRef> suspect_ports(const Sweep& sweep, const RelayAgents& relays) {
  std::set<PortRef> suspects;
  std::set<std::optional<Guid>> failing_nodes;
  bool switch_fails = false;
  std::map<NodeRef, size_t> silent_ports;
  for (const Gap& gap : sweep.gaps) {
    const PortRef port = sweep.port_of(gap);
    if (gap.kind == GapKind::silent_neighbor && port) {
      suspects.insert(port);
      switch_fails = switch_fails || ++silent_ports[port.node()] > 1;
    }
    if (!is_failed_query(gap) || !sweep.node_of(gap)) continue;
    failing_nodes.insert(gap.guid);
    switch_fails = switch_fails || sweep.node_of(gap)->is_switch();
    for (const PortRef own : sweep.node_of(gap).ports()) {
      if (!own.node()->is_switch() && own.peer() && (!port || own == port)) suspects.insert(own.peer());
    }
  }
  // The routes that counter queries take are not known, so any cable may be the one that they shared.
  if (switch_fails || failing_nodes.size() > 1) suspects.merge(links_between_switches(relays));
  std::erase_if(suspects, [&](PortRef port) { return !relays.contains(port.node()); });
  return suspects;
}

bool mark_if_down(SweepBuilder& builder, PortRef port, const PortInfo& now) {
  // A cable that was plugged in again at once waits in Init.
  if (now.state > PortState::init || now.state >= port->state) return false;
  for (const PortRef end : {port, port.peer()}) {
    if (end) apply_port_info(builder.edit(end), now, std::nullopt);
  }
  return true;
}

}  // namespace

std::vector<PortRef> recheck_links(MadEngine& engine, SweepBuilder& builder, const RelayAgents& relays) {
  std::vector<PortRef> lost;
  std::set<PortRef> asked;
  bool route_is_broken = false;
  const auto ask = [&](const std::set<PortRef>& suspects) {
    for (const PortRef port : suspects) {
      if (!asked.insert(port).second) continue;
      engine.get(*relays.at(port.node()), attribute::port_info, port->number,
                 [&, port](const Reply<PortInfo>& reply) {
                   route_is_broken = route_is_broken || !reply.ok();
                   if (reply.ok() && mark_if_down(builder, port, reply.value)) lost.push_back(port);
                 });
    }
    engine.run();
  };
  ask(suspect_ports(builder.sweep(), relays));
  if (route_is_broken) ask(links_between_switches(relays));
  for (const PortRef port : lost) note_lost_link(builder, port);
  return lost;
}

void note_lost_link(SweepBuilder& builder, PortRef port) {
  Sweep& sweep = builder.sweep();
  const PortRef peer = port.peer();
  std::erase_if(sweep.gaps, [&](const Gap& gap) {
    if (gap.kind == GapKind::silent_neighbor) return sweep.port_of(gap) == port;
    return is_failed_query(gap) && peer && !peer.node()->is_switch() && sweep.node_of(gap) == peer.node() &&
           gap.port.value_or(peer->number) == peer->number;
  });
  Gap gap = gap_at(GapKind::link_lost, port);
  gap.elsewhere = !sweep.selected.contains_cable(port) && !sweep.has_gap(GapKind::not_found);
  builder.add_gap(std::move(gap));
}

}  // namespace rdmakit
