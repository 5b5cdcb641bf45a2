#include "model/fabric/topology.hpp"

#include <algorithm>

namespace rdmakit {
namespace {

template <class Ref, class Id>
std::vector<Ref> all_refs(const Topology& topology, size_t count) {
  std::vector<Ref> refs;
  refs.reserve(count);
  for (uint32_t index = 0; index < count; ++index) refs.emplace_back(topology, Id{index});
  return refs;
}

}  // namespace

std::vector<PortRef> NodeRef::ports() const {
  std::vector<PortRef> refs;
  refs.reserve(port_count());
  for (const PortId port : topology_->nodes_[index_of(id_)].ports) refs.emplace_back(*topology_, port);
  return refs;
}

size_t NodeRef::port_count() const {
  return topology_->nodes_[index_of(id_)].ports.size();
}

PortRef NodeRef::port(PortNumber number) const {
  const auto place = topology_->place_of_port(id_, number);
  if (place == topology_->nodes_[index_of(id_)].ports.end()) return {};
  const PortRef found(*topology_, *place);
  return found->number == number ? found : PortRef();
}

std::vector<NodeRef> Topology::nodes() const {
  return all_refs<NodeRef, NodeId>(*this, nodes_.size());
}

std::vector<PortRef> Topology::ports() const {
  return all_refs<PortRef, PortId>(*this, ports_.size());
}

NodeRef Topology::find_node(Guid guid) const {
  const auto found = by_guid_.find(guid);
  return found != by_guid_.end() ? NodeRef(*this, found->second) : NodeRef();
}

PortRef Topology::find_port(Guid guid, PortNumber number) const {
  const NodeRef node = find_node(guid);
  return node ? node.port(number) : PortRef();
}

std::vector<PortId>::const_iterator Topology::place_of_port(NodeId node, PortNumber number) const {
  const auto& ports = nodes_[index_of(node)].ports;
  return std::partition_point(ports.begin(), ports.end(),
                              [&](PortId port) { return ports_[index_of(port)].port.number < number; });
}

}  // namespace rdmakit
