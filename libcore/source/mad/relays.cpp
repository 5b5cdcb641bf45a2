#include "source/mad/relays.hpp"

#include <deque>

#include "model/fabric/planes.hpp"

namespace rdmakit {
namespace {

std::optional<Destination> way_across(PortRef exit, const RelayAgents& relays, const MadEngine& engine) {
  const auto relay = relays.find(exit.node());
  if (relay == relays.end() || relay->second->destination().route.size() == longest_route)
    return std::nullopt;
  Route route = relay->second->destination().route;
  route.push_back(exit->number);
  return directed_to(std::move(route), engine.keys().of(exit.peer()->port_guid));
}

}  // namespace

RelayAgents relay_agents_of(MadEngine& engine, const Topology& topology) {
  RelayAgents relays;
  std::deque<PortRef> exits;
  for (const PortRef port : topology.ports()) {
    if (!engine.is_own_port(*port)) continue;
    if (relays.empty())
      relays[port.node()] = &engine.agent(directed_to({}, engine.keys().of(port->port_guid)));
    exits.push_back(port);
  }
  for (; !exits.empty(); exits.pop_front()) {
    const PortRef entry = exits.front().peer();
    if (!entry || !entry.node()->is_switch() || relays.contains(entry.node())) continue;
    auto way = way_across(exits.front(), relays, engine);
    if (!way) continue;
    relays[entry.node()] = &engine.agent(std::move(*way));
    for (const PortRef port : entry.node().ports()) exits.push_back(port);
  }
  return relays;
}

SubnetAgents::SubnetAgents(MadEngine& engine, const Topology& topology) : engine_(engine) {
  if (has_planes(topology)) relays_ = relay_agents_of(engine, topology);
}

MadEngine::Agent& SubnetAgents::of(PortRef port) {
  auto way = directed_way_to(port, relays_, engine_);
  return engine_.agent(way ? std::move(*way)
                           : subnet_agent_at(*port->lid, engine_.keys().of(port->port_guid)));
}

std::optional<Destination> directed_way_to(PortRef port, const RelayAgents& relays, const MadEngine& engine) {
  const auto relay = relays.find(port.node());
  // An SMP cannot pass through this host to its other port.
  const bool is_relay =
      relay != relays.end() && (port.node()->is_switch() || !port.peer() || engine.is_own_port(*port));
  if (is_relay) return relay->second->destination();
  return port.peer() ? way_across(port.peer(), relays, engine) : std::nullopt;
}

}  // namespace rdmakit
