#include "source/mad/hubs.hpp"

#include <deque>

namespace rdmakit {
namespace {

std::optional<Destination> way_across(PortRef exit, const Hubs& hubs, const MadEngine& engine) {
  const auto hub = hubs.find(exit.node());
  if (hub == hubs.end() || hub->second->destination().route.size() == longest_route) return std::nullopt;
  Route route = hub->second->destination().route;
  route.push_back(exit->number);
  return directed_to(std::move(route), engine.keys().of(exit.peer()->port_guid));
}

}  // namespace

Hubs hubs_of(MadEngine& engine, const Topology& topology) {
  Hubs hubs;
  std::deque<PortRef> exits;
  for (const PortRef port : topology.ports()) {
    if (!port->port_guid || port->port_guid != engine.own_port_guid()) continue;
    if (hubs.empty()) hubs[port.node()] = &engine.agent(directed_to({}, engine.keys().of(port->port_guid)));
    exits.push_back(port);
  }
  for (; !exits.empty(); exits.pop_front()) {
    const PortRef entry = exits.front().peer();
    if (!entry || !entry.node()->is_switch() || hubs.contains(entry.node())) continue;
    auto way = way_across(exits.front(), hubs, engine);
    if (!way) continue;
    hubs[entry.node()] = &engine.agent(std::move(*way));
    for (const PortRef port : entry.node().ports()) exits.push_back(port);
  }
  return hubs;
}

std::optional<Destination> directed_way_to(PortRef port, const Hubs& hubs, const MadEngine& engine) {
  const auto hub = hubs.find(port.node());
  // An SMP cannot pass through this host to its other port.
  const bool is_hub = hub != hubs.end() &&
                      (port.node()->is_switch() || !port.peer() || port->port_guid == engine.own_port_guid());
  if (is_hub) return hub->second->destination();
  return port.peer() ? way_across(port.peer(), hubs, engine) : std::nullopt;
}

}  // namespace rdmakit
