#pragma once

#include <span>
#include <vector>

#include "model/fabric/routes.hpp"
#include "model/fabric/selection.hpp"

namespace rdmakit {

/// The switches of a topology and the cables between them, laid out for many searches.
class SwitchGraph {
 public:
  explicit SwitchGraph(const Topology& topology);

  struct Edge {
    PortRef port;
    NodeId to{};
    bool is_active = false;
  };
  std::span<const Edge> edges_of(NodeId node) const { return edges_[index_of(node)]; }

  /// How many active cables lie between each switch and the nearest of some origins.
  struct Distances {
    static constexpr uint32_t unreachable = UINT32_MAX;
    std::vector<uint32_t> by_node;
    std::vector<NodeId> nearest_first;  ///< Only those that can be reached.

    uint32_t operator[](NodeId node) const { return by_node[index_of(node)]; }
    /// Whether the edge, which leaves `node`, leads one step toward the origins.
    bool leads_nearer(NodeId node, const Edge& edge) const {
      return (*this)[edge.to] != unreachable && (*this)[edge.to] + 1 == (*this)[node];
    }
  };
  Distances distances_from(const std::vector<NodeRef>& origins) const;

  /// Parallel cables count as different paths.
  uint64_t count_shortest_paths(const Endpoint& from, const Endpoint& to) const;
  /// Both ends of each cable between switches that lies on a shortest path between two of the endpoints.
  /// That includes a cable that would do so if it were active.
  Selection shortest_paths(const Endpoints& endpoints) const;

 private:
  std::vector<std::vector<Edge>> edges_;
};

}  // namespace rdmakit
