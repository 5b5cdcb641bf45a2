#include "model/fabric/switch_graph.hpp"

#include <algorithm>
#include <set>

#include "base/capped_sum.hpp"
#include "model/fabric/planes.hpp"

namespace rdmakit {

SwitchGraph::SwitchGraph(const Topology& topology) : edges_(topology.node_count()) {
  for (const PortRef port : topology.ports()) {
    const PortRef peer = port.peer();
    if (!peer || !port.node()->is_switch() || !peer.node()->is_switch() || is_ring_link(port)) continue;
    edges_[index_of(port.node().id())].push_back(
        {port, peer.node().id(), port->may_carry_traffic() && peer->may_carry_traffic()});
  }
}

SwitchGraph::Distances SwitchGraph::distances_from(const std::vector<NodeRef>& origins) const {
  Distances distances{std::vector(edges_.size(), Distances::unreachable)};
  const auto reach = [&](NodeId node, uint32_t distance) {
    if (distances[node] != Distances::unreachable) return;
    distances.by_node[index_of(node)] = distance;
    distances.nearest_first.push_back(node);
  };
  for (const NodeRef origin : origins) {
    if (origin) reach(origin.id(), 0);
  }
  for (size_t next = 0; next < distances.nearest_first.size();) {
    const NodeId node = distances.nearest_first[next++];
    for (const Edge& edge : edges_of(node)) {
      if (edge.is_active) reach(edge.to, distances[node] + 1);
    }
  }
  return distances;
}

uint64_t SwitchGraph::count_shortest_paths(const Endpoint& from, const Endpoint& to) const {
  if (!from.first_switch() || !to.first_switch()) return from.port.peer() == to.port ? 1 : 0;
  const Distances distances = distances_from({from.first_switch()});
  std::vector<uint64_t> paths(edges_.size());
  paths[index_of(from.first_switch().id())] = 1;
  for (const NodeId node : distances.nearest_first) {
    uint64_t& count = paths[index_of(node)];
    for (const Edge& edge : edges_of(node)) {
      if (edge.is_active && distances.leads_nearer(node, edge))
        count = capped_sum(count, paths[index_of(edge.to)]);
    }
  }
  return paths[index_of(to.first_switch().id())];
}

Selection SwitchGraph::shortest_paths(const Endpoints& endpoints) const {
  Selection cables;
  std::set<NodeRef> leaves;
  for (const Endpoint& endpoint : endpoints) leaves.insert(endpoint.first_switch());
  leaves.erase(NodeRef());
  // Cables carry both directions, so each pair of leaves is looked at once.
  while (leaves.size() > 1) {
    const Distances distances = distances_from({leaves.extract(leaves.begin()).value()});
    std::vector<bool> on_path(edges_.size());
    for (const NodeRef leaf : leaves) on_path[index_of(leaf.id())] = true;
    for (auto node = distances.nearest_first.rbegin(); node != distances.nearest_first.rend(); ++node) {
      if (!on_path[index_of(*node)]) continue;
      for (const Edge& edge : edges_of(*node)) {
        if (!distances.leads_nearer(*node, edge)) continue;
        if (edge.is_active) on_path[index_of(edge.to)] = true;
        if (!cables.contains(edge.port)) cables.insert_cable(edge.port);
      }
    }
  }
  return cables;
}

}  // namespace rdmakit
