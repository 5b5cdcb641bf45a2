#include "model/fabric/sweep_builder.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/fabric/planes.hpp"

namespace rdmakit {
namespace {

void check_room(size_t used, std::string_view what) {
  if (used >= Topology::most_ports) {
    throw UsageError("there are more {} than the limit of {}", what, with_commas(Topology::most_ports));
  }
}

const std::string* new_name_of(NodeRef node, const NameMap& names) {
  const auto mapped = names.find(node->guid);
  return mapped != names.end() && mapped->second != node->name ? &mapped->second : nullptr;
}

}  // namespace

SweepBuilder::SweepBuilder(Sweep start)
    : topology_(std::make_shared<Topology>(*start.topology)), sweep_(std::move(start)) {
  sweep_.topology = topology_;
  topology_->ranks_.clear();
  // These point into the old topology.
  sweep_.job = {};
  sweep_.routed = {};
}

NodeRef SweepBuilder::add_node(Guid guid) {
  if (const NodeRef known = topology_->find_node(guid)) return known;
  check_room(topology_->node_count(), "nodes");
  const auto id = static_cast<NodeId>(topology_->node_count());
  topology_->nodes_.push_back({{.guid = guid}});
  topology_->by_guid_.emplace(guid, id);
  return {*topology_, id};
}

PortRef SweepBuilder::add_port(NodeRef node, PortNumber number) {
  if (const PortRef known = node.port(number)) return known;
  const PortRef port = add_far_end(node, number);
  sweep_.selected.insert(port);
  return port;
}

PortRef SweepBuilder::add_far_end(NodeRef node, PortNumber number) {
  if (const PortRef known = node.port(number)) return known;
  check_room(topology_->port_count(), "ports");
  const auto id = static_cast<PortId>(topology_->port_count());
  topology_->nodes_[index_of(node.id())].ports.insert(topology_->place_of_port(node.id(), number),
                                                      {number, id});
  topology_->ports_.push_back({{.number = number}, node.id()});
  sweep_.samples.emplace_back();
  return {*topology_, id};
}

void SweepBuilder::add_gap(Gap gap) {
  check_room(sweep_.gaps.size(), "failures");
  sweep_.gaps.push_back(std::move(gap));
}

void SweepBuilder::connect(PortRef a, PortRef b) {
  disconnect(a);
  disconnect(b);
  peer_of(a.id()) = b.id();
  peer_of(b.id()) = a.id();
}

void SweepBuilder::disconnect(PortRef port) {
  if (const auto peer = std::exchange(peer_of(port.id()), std::nullopt)) peer_of(*peer).reset();
}

void SweepBuilder::settle_names(const NameMap& names) {
  std::unordered_map<std::string_view, NodeRef> first_with_name;
  for (const NodeRef node : topology_->nodes()) {
    if (const std::string* name = new_name_of(node, names)) {
      edit(node).description = std::exchange(edit(node).name, *name);
    }
    const auto [first, is_first] = first_with_name.emplace(node->name, node);
    edit(node).name_is_shared = edit(first->second).name_is_shared = !is_first;
    const auto ports = node->is_switch() ? node.ports() : std::vector<PortRef>();
    for (const PortRef port : ports) {
      if (port->label.empty()) edit(port).label = label_by_model(*node, ports.back()->number, port->number);
    }
  }
  for (const PlaneChip& chip : find_plane_chips(*topology_)) {
    Node& node = edit(chip.node);
    node.type = NodeType::switch_;
    node.plane = chip.plane;
    node.system_guid = chip.system_guid;
  }
}

Sweep SweepBuilder::finish() && {
  settle_names();
  topology_->rank_nodes();
  for (size_t i = 0; sweep_.managers && i < sweep_.managers->size(); ++i) {
    SubnetManager& manager = (*sweep_.managers)[i];
    if (const NodeRef node = topology_->find_node(manager.guid)) manager.name = node->name;
  }
  for (PortSample& sample : sweep_.samples) {
    if (!sample.time) sample.time = sweep_.time;
  }
  topology_.reset();
  return std::move(sweep_);
}

Sweep renamed(Sweep sweep, const NameMap& names) {
  const auto nodes = sweep.topology->nodes();
  if (std::none_of(nodes.begin(), nodes.end(),
                   [&](NodeRef node) { return new_name_of(node, names) != nullptr; }))
    return sweep;
  SweepBuilder builder(std::move(sweep));
  builder.settle_names(names);
  return std::move(builder).finish();
}

}  // namespace rdmakit
