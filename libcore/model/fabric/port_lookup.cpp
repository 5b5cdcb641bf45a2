#include "model/fabric/port_lookup.hpp"

#include <algorithm>

namespace rdmakit {

PortLookup::PortLookup(const Topology& topology) : topology_(topology) {
  for (const PortRef port : topology.ports()) {
    if (port->port_guid && port->port_guid != port.node()->guid)
      by_port_guid_.emplace(*port->port_guid, port.node());
  }
}

NodeRef PortLookup::find(NodeRef node) const {
  if (const NodeRef same = topology_.find_node(node->guid)) return same;
  if (const auto found = by_port_guid_.find(node->guid); found != by_port_guid_.end()) return found->second;
  for (const PortRef port : node.ports()) {
    if (const NodeRef same = port->port_guid ? topology_.find_node(*port->port_guid) : NodeRef()) return same;
  }
  return {};
}

PortRef PortLookup::find(PortRef port) const {
  if (!port) return {};
  const NodeRef node = find(port.node());
  const PortRef same = node ? node.port(port->number) : PortRef();
  return !same && port->port_guid ? topology_.find_port(*port->port_guid, port->number) : same;
}

bool PortLookup::overlaps(const Topology& other) const {
  const auto nodes = other.nodes();
  return std::any_of(nodes.begin(), nodes.end(),
                     [this](NodeRef node) { return static_cast<bool>(find(node)); });
}

}  // namespace rdmakit
