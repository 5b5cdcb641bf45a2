#include "analysis/routes/route_survey.hpp"

#include <algorithm>
#include <utility>

namespace rdmakit {

RouteSurvey::RouteSurvey(const Sweep& sweep, std::function<void(const Detour&)> on_detour)
    : topology_(*sweep.topology),
      on_detour_(std::move(on_detour)),
      graph_(topology_),
      loads_(topology_.port_count()),
      switches_(topology_.node_count()) {
  for_each_lid(sweep, [&](const RoutesToLid& to) { take(to); });
  end_leaf();
}

void RouteSurvey::take(const RoutesToLid& to) {
  if (!to.receiver.first_switch()) return;
  if (to.receiver.first_switch() != leaf_) begin_leaf(to.receiver.first_switch());
  for (const RouteTree::Hop& hop : to.tree.hops()) {
    auto& wrong_turn = switches_[index_of(hop.node)].wrong_turn;
    wrong_turn.reset();
    if (hop.outcome == Outcome::arrived && hop.next)
      wrong_turn = distances_[*hop.next] >= distances_[hop.node] ? hop.exit
                                                                 : switches_[index_of(*hop.next)].wrong_turn;
  }
  for (const Routes& routes : to.routes) {
    const NodeRef origin = routes.senders->first_switch;
    if (routes.outcome != Outcome::arrived || !origin || origin == leaf_) continue;
    count_loads(to, origin.id());
    OnTheWay& start = switches_[index_of(origin.id())];
    if (start.wrong_turn) {
      unsettled_.emplace_back(origin,
                              Detour{to.receiver.port, to.lid, {topology_, *start.wrong_turn}, routes.count});
    } else {
      start.has_short_route = true;
    }
  }
}

void RouteSurvey::begin_leaf(NodeRef leaf) {
  end_leaf();
  leaf_ = leaf;
  distances_ = graph_.distances_from({leaf});
  for (const NodeId node : distances_.nearest_first) {
    const auto is_choice = [&](const auto& edge) {
      return edge.is_active && distances_.leads_nearer(node, edge);
    };
    switches_[index_of(node)] = {
        static_cast<size_t>(std::ranges::count_if(graph_.edges_of(node), is_choice))};
  }
}

/// Up to the first wrong turn, or to a switch that another route has passed.
void RouteSurvey::count_loads(const RoutesToLid& to, NodeId origin) {
  for (const RouteTree::Hop* hop = &to.tree.hop_at(origin); hop->next && hop->exit;
       hop = &to.tree.hop_at(*hop->next)) {
    OnTheWay& here = switches_[index_of(hop->node)];
    if (here.wrong_turn == hop->exit || std::exchange(here.last_lid, to.lid) == to.lid) return;
    if (here.choices < 2) continue;
    ++here.lids;
    ++loads_[index_of(*hop->exit)].routed;
  }
}

void RouteSurvey::end_leaf() {
  for (const NodeId node : distances_.nearest_first) {
    const OnTheWay& here = switches_[index_of(node)];
    if (here.lids == 0) continue;
    const double share = static_cast<double>(here.lids) / static_cast<double>(here.choices);
    for (const auto& edge : graph_.edges_of(node)) {
      if (edge.is_active && distances_.leads_nearer(node, edge))
        loads_[index_of(edge.port.id())].fair += share;
    }
  }
  for (auto& [origin, detour] : std::exchange(unsettled_, {})) {
    detour.is_exception = switches_[index_of(origin.id())].has_short_route;
    on_detour_(detour);
  }
}

}  // namespace rdmakit
