#include "analysis/routes/route_survey.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "analysis/routes/all_routes.hpp"

namespace rdmakit {

RouteSurvey::RouteSurvey(const Sweep& sweep, std::function<void(const Detour&)> on_detour)
    : on_detour_(std::move(on_detour)),
      graph_(*sweep.topology),
      loads_(sweep.topology->port_count()),
      last_counted_(sweep.topology->node_count()) {
  for_each_route(sweep, [&](const auto&... route) { take(route...); });
  settle_detours();
}

void RouteSurvey::take(const Neighbours& senders, const Endpoint& to, Lid lid, const Trace& trace) {
  // The first and the last hop are the adapters' own cables.
  if (trace.outcome != Outcome::arrived || trace.hops.size() <= 2) return;
  if (to.first_switch() != leaf_) {
    settle_detours();
    leaf_ = to.first_switch();
    distances_ = graph_.distances_from({leaf_});
  }
  const NodeRef origin = trace.hops[1].node();
  for (const PortRef exit : std::span(trace.hops).subspan(1, trace.hops.size() - 2)) {
    if (distances_[exit.peer().node().id()] >= distances_[exit.node().id()]) {
      unsettled_.emplace_back(origin, Detour{to.port, lid, exit, senders.senders_to(to)});
      return;
    }
    count_load(exit, lid);
  }
  has_short_route_[index_of(origin.id())] = true;
}

void RouteSurvey::count_load(PortRef exit, Lid lid) {
  const NodeId node = exit.node().id();
  if (std::exchange(last_counted_[index_of(node)], lid) == lid) return;
  const auto edges = graph_.edges_of(node);
  const auto is_choice = [&](const auto& edge) {
    return edge.is_active && distances_.leads_nearer(node, edge);
  };
  const auto choices = std::count_if(edges.begin(), edges.end(), is_choice);
  if (choices < 2) return;
  ++loads_[index_of(exit.id())].routed;
  for (const auto& edge : edges) {
    if (is_choice(edge)) loads_[index_of(edge.port.id())].fair += 1 / static_cast<double>(choices);
  }
}

void RouteSurvey::settle_detours() {
  for (auto& [origin, detour] : std::exchange(unsettled_, {})) {
    detour.is_exception = has_short_route_[index_of(origin.id())];
    on_detour_(detour);
  }
  has_short_route_.assign(last_counted_.size(), false);
}

}  // namespace rdmakit
