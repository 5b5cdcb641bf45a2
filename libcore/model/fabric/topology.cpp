#include "model/fabric/topology.hpp"

#include <algorithm>

#include "base/text.hpp"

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
  for (const auto port : topology_->nodes_[index_of(id_)].ports) refs.emplace_back(*topology_, port.id);
  return refs;
}

size_t NodeRef::port_count() const {
  return topology_->nodes_[index_of(id_)].ports.size();
}

PortRef NodeRef::port(PortNumber number) const {
  const auto place = topology_->place_of_port(id_, number);
  if (place == topology_->nodes_[index_of(id_)].ports.end() || place->number != number) return {};
  return {*topology_, place->id};
}

PortRef NodeRef::first_port() const {
  return {*topology_, topology_->nodes_[index_of(id_)].ports.at(0).id};
}

bool NodeRef::is_listed_before(NodeRef other) const {
  const auto& ranks = topology_->ranks_;
  if (topology_ == other.topology_ && !ranks.empty())
    return ranks[index_of(id_)] < ranks[index_of(other.id_)];
  const int order = natural_compare((*this)->name, other->name);
  return order != 0 ? order < 0 : (*this)->guid < other->guid;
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

std::vector<Topology::NumberedPort>::const_iterator Topology::place_of_port(NodeId node,
                                                                            PortNumber number) const {
  const auto& ports = nodes_[index_of(node)].ports;
  // Most nodes have every number from their first on.
  const size_t guess = ports.empty() ? 0 : size_t{number} - ports[0].number;
  if (guess < ports.size() && ports[guess].number == number)
    return ports.begin() + static_cast<ptrdiff_t>(guess);
  return std::partition_point(ports.begin(), ports.end(),
                              [&](NumberedPort port) { return port.number < number; });
}

void Topology::rank_nodes() {
  std::vector<NodeRef> sorted = nodes();
  // A merge sort makes the fewest comparisons, above all on a file that is already in order.
  std::stable_sort(sorted.begin(), sorted.end(), [](NodeRef a, NodeRef b) { return a.is_listed_before(b); });
  ranks_.resize(sorted.size());
  for (uint32_t rank = 0; rank < sorted.size(); ++rank) ranks_[index_of(sorted[rank].id())] = rank;
}

}  // namespace rdmakit
