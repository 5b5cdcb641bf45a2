#include "model/fabric/port_lookup.hpp"

#include <algorithm>

namespace rdmakit {

PortLookup::PortLookup(const Topology& topology) : topology_(topology) {
  for (const PortRef port : topology.ports()) {
    if (port->port_guid && port->port_guid != port.node()->guid)
      by_port_guid_.emplace(*port->port_guid, port.node());
    has_stand_ins_ = has_stand_ins_ || is_stand_in(port.node()->guid);
  }
}

NodeRef PortLookup::find_by_name(std::string_view name, std::optional<Lid> lid) const {
  for (const PortRef port : by_name_.empty() ? topology_.ports() : std::vector<PortRef>()) {
    const NodeRef node = port.node();
    by_name_[{node->name, node->name_is_shared ? port->lid : std::nullopt}] = node;
  }
  auto found = by_name_.find({name, lid});
  if (found == by_name_.end()) found = by_name_.find({name, std::nullopt});
  return found != by_name_.end() ? found->second : NodeRef();
}

NodeRef PortLookup::find_node(NodeRef node, std::optional<Lid> lid) const {
  if (is_stand_in(node->guid)) return find_by_name(node->name, lid);
  if (const NodeRef same = topology_.find_node(node->guid)) return same;
  if (const auto found = by_port_guid_.find(node->guid); found != by_port_guid_.end()) return found->second;
  for (const PortRef port : node.ports()) {
    if (const NodeRef same = port->port_guid ? topology_.find_node(*port->port_guid) : NodeRef()) return same;
  }
  const NodeRef namesake = has_stand_ins_ ? find_by_name(node->name, lid) : NodeRef();
  return namesake && is_stand_in(namesake->guid) ? namesake : NodeRef();
}

NodeRef PortLookup::find(NodeRef node) const {
  return find_node(node, node.port_count() > 0 ? node.ports()[0]->lid : std::nullopt);
}

PortRef PortLookup::find(PortRef port) const {
  if (!port) return {};
  const NodeRef node = find_node(port.node(), port->lid);
  const PortRef same = node ? node.port(port->number) : PortRef();
  return !same && port->port_guid ? topology_.find_port(*port->port_guid, port->number) : same;
}

bool PortLookup::overlaps(const Topology& other) const {
  const auto nodes = other.nodes();
  return std::any_of(nodes.begin(), nodes.end(),
                     [this](NodeRef node) { return static_cast<bool>(find(node)); });
}

}  // namespace rdmakit
