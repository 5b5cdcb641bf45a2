#pragma once

#include <functional>
#include <vector>

#include "analysis/routes/all_routes.hpp"
#include "model/fabric/switch_graph.hpp"

namespace rdmakit {

/// A route that leaves the shortest paths.
struct Detour {
  PortRef destination;
  Lid lid = 0;
  PortRef exit;       ///< The first that leads no nearer.
  size_t routes = 0;  ///< Of the senders that share it.
  /// Another adapter on the destination's switch is reached by a shortest path. An engine's rules against
  /// deadlock treat all adapters of a switch alike, so they cannot explain this one.
  bool is_exception = false;
};

/// Of the LIDs whose routes pass a switch that has a choice of cables for them.
struct RouteLoad {
  double routed = 0;
  double fair = 0;  ///< What the cable would get if each LID were spread over all of its choices.
};

/// Holds the sweep's routes that arrive against the shortest paths.
class RouteSurvey {
 public:
  RouteSurvey(const Sweep& sweep, std::function<void(const Detour&)> on_detour);

  const SwitchGraph& graph() const { return graph_; }
  const RouteLoad& load_of(PortRef exit) const { return loads_[index_of(exit.id())]; }

 private:
  /// What is known of a switch, for the receivers on one leaf.
  struct OnTheWay {
    size_t choices = 0;  ///< Its cables that lead nearer to the leaf.
    size_t lids = 0;     ///< Those that it has sent nearer.
    bool has_short_route = false;
    // For one of their LIDs.
    Lid last_lid = 0;
    std::optional<PortId> wrong_turn;  ///< Here or further on.
  };

  void take(const RoutesToLid& to);
  void begin_leaf(NodeRef leaf);
  void count_loads(const RoutesToLid& to, NodeId origin);
  void end_leaf();

  const Topology& topology_;
  std::function<void(const Detour&)> on_detour_;
  SwitchGraph graph_;
  std::vector<RouteLoad> loads_;
  // These hold for the receivers on one switch.
  NodeRef leaf_;
  SwitchGraph::Distances distances_;
  std::vector<std::pair<NodeRef, Detour>> unsettled_;  ///< With the switch that each starts at.
  std::vector<OnTheWay> switches_;                     ///< By node id.
};

}  // namespace rdmakit
