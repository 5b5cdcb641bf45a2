#include "model/fabric/places.hpp"

#include <set>

#include "base/hostlist.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"

namespace rdmakit {
namespace {

/// "gpu[1-32] mlx5_0". Where each switch serves one rail, the device tells the switches apart.
std::string hosts_on(NodeRef node) {
  std::vector<std::string> hosts;
  std::set<std::string> devices;
  for (const PortRef port : node.ports()) {
    const auto host = port.peer() ? host_of(*port.peer().node()) : std::nullopt;
    if (!host) continue;
    hosts.push_back(*host);
    const NodeName name(port.peer().node()->name);
    devices.emplace(name.words == 2 ? name.device : "");
  }
  const bool one_device = devices.size() == 1 && !devices.begin()->empty();
  return short_hostlist(std::move(hosts)) + (one_device ? " " + *devices.begin() : "");
}

Place::Names names_of(NodeRef node) {
  Place::Names names{.guid = node->guid,
                     .name = node->name,
                     .title = node_text(node),
                     .is_switch = node->is_switch(),
                     .is_nameless = is_nameless_switch(node),
                     .name_is_shared = node->name_is_shared};
  if (names.is_switch && (names.is_nameless || names.name_is_shared)) names.landmark = hosts_on(node);
  if (auto host = host_of(*node)) {
    const NodeName name(node->name);
    names.host = std::move(*host);
    names.domain = name.domain;
    names.device = name.device;
  }
  return names;
}

}  // namespace

Place FabricPlaces::place(NodeRef node) const {
  const auto [entry, is_new] = places_.try_emplace(node);
  if (is_new) {
    entry->second = Place(names_of(node));
    if (node.port_count() > 0) entry->second.set_subnet(node.first_port()->subnet);
    nodes_.emplace(&entry->second.names(), node);
  }
  return entry->second;
}

Place FabricPlaces::place(PortRef port) const {
  Place at = place(port.node()).at_port(port->number, port->label);
  // The ports of one adapter may be on different subnets.
  if (port->subnet != at.subnet()) at.set_subnet(port->subnet);
  return at;
}

Place FabricPlaces::place(const Gap& gap) {
  Place::Names names{.guid = gap.guid, .name = gap.name};
  // A name that was asked for and not found is taken for a host's, unless it is a port's or a GUID.
  if (gap.kind == GapKind::not_found && !gap.name.starts_with("0x") &&
      gap.name.find('/') == std::string::npos) {
    const NodeName name(gap.name);
    names.host = name.host;
    names.domain = name.domain;
    names.device = name.device;
  }
  return Place(std::move(names), gap.port);
}

NodeRef FabricPlaces::node_at(const Place& place) const {
  const auto found = nodes_.find(&place.names());
  return found != nodes_.end() ? found->second : NodeRef();
}

PortRef FabricPlaces::port_at(const Place& place) const {
  const NodeRef node = node_at(place);
  return node && place.port() ? node.port(static_cast<PortNumber>(*place.port())) : PortRef();
}

}  // namespace rdmakit
