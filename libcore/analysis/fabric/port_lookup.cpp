#include "analysis/fabric/port_lookup.hpp"

namespace rdmakit {

PortLookup::PortLookup(const Fabric& fabric) : fabric_(fabric) {
  for (const FabricPort& port : fabric.ports()) {
    if (port.port_guid && port.port_guid != port.node->guid)
      by_port_guid_.emplace(*port.port_guid, port.node);
  }
}

const FabricNode* PortLookup::find(const FabricNode& node) const {
  if (const FabricNode* same = fabric_.find_node(node.guid)) return same;
  if (const auto found = by_port_guid_.find(node.guid); found != by_port_guid_.end()) return found->second;
  for (const FabricPort* port : node.ports) {
    if (const FabricNode* same = port->port_guid ? fabric_.find_node(*port->port_guid) : nullptr) return same;
  }
  return nullptr;
}

const FabricPort* PortLookup::find(const FabricPort& port) const {
  const FabricNode* node = find(*port.node);
  const FabricPort* same = node != nullptr ? node->find_port(port.number) : nullptr;
  return same == nullptr && port.port_guid ? fabric_.find_port(*port.port_guid, port.number) : same;
}

}  // namespace rdmakit
