#include <set>
#include <utility>

#include "analysis/fabric/facts.hpp"
#include "analysis/fabric/route_faults.hpp"
#include "model/fabric/switch_graph.hpp"

namespace rdmakit {
namespace {

/// Holds the routes that arrive against the shortest paths. They must come in the order of for_each_route().
class RouteSurvey {
 public:
  explicit RouteSurvey(const Topology& topology)
      : topology_(topology),
        graph_(topology),
        loads_(topology.port_count()),
        last_counted_(topology.node_count()) {}

  void take(const Neighbours& senders, const Endpoint& to, Lid lid, const Trace& trace);
  void report_detours(FabricFindings& findings);
  void report_imbalance(const Sweep& sweep, FabricFindings& findings) const;

 private:
  /// Of the LIDs whose routes pass a switch that has a choice of cables for them.
  struct Load {
    double routed = 0;
    double fair = 0;  ///< What the cable would get if each LID were spread over all of its choices.
  };
  struct Detour {
    PortRef destination;
    NodeRef origin;
    RouteFaults::Fault fault;
  };

  void count_load(PortRef exit, Lid lid);
  void settle_detours();
  bool has_fewer_cables(const SwitchGraph::Edge& crowded) const;
  std::optional<FabricFinding> judge_balance(PortRef port, const Load& of_switch) const;

  const Topology& topology_;
  SwitchGraph graph_;
  std::vector<Load> loads_;
  std::vector<Lid> last_counted_;
  RouteFaults detours_{FabricRule::route_detour};

  // These hold for the receivers on one switch.
  NodeRef leaf_;
  SwitchGraph::Distances distances_;
  std::vector<Detour> unsettled_;
  std::vector<bool> has_short_route_;
};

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
    if (distances_[exit.peer().node().id()] >= distances_[exit.node().id()])
      return unsettled_.push_back({to.port, origin, {{exit}, Severity::info, senders.senders_to(to), lid}});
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

/// An engine's rules against deadlock treat all adapters of a switch alike, so they cannot explain one's
/// detour.
void RouteSurvey::settle_detours() {
  for (Detour& detour : std::exchange(unsettled_, {})) {
    if (has_short_route_[index_of(detour.origin.id())]) detour.fault.severity = Severity::warning;
    detours_.add(detour.destination, std::move(detour.fault));
  }
  has_short_route_.assign(topology_.node_count(), false);
}

void RouteSurvey::report_detours(FabricFindings& findings) {
  settle_detours();
  detours_.report(findings);
}

std::optional<FabricFinding> RouteSurvey::judge_balance(PortRef port, const Load& of_switch) const {
  constexpr double far_more = 3;
  constexpr double fewest_extra = 4;
  const Load& own = loads_[index_of(port.id())];
  if (own.routed < own.fair + fewest_extra) return std::nullopt;
  const double usual = (of_switch.routed - own.routed) / (of_switch.fair - own.fair) * own.fair;
  if (own.routed < far_more * usual) return std::nullopt;
  FabricFinding finding(FabricRule::route_imbalance, Severity::info, ends_of(link_of(port)));
  finding.measure(port, "destinations", static_cast<uint64_t>(own.routed), far_more * usual)
      .measure(port, "destinations_of_siblings", usual);
  finding.weight = own.routed / own.fair;
  return finding;
}

/// Whether its switch has more parallel cables to some other neighbour. Engines that balance between switches
/// then crowd this one, however often they compute the routes.
bool RouteSurvey::has_fewer_cables(const SwitchGraph::Edge& crowded) const {
  std::map<NodeId, size_t> cables;
  for (const auto& edge : graph_.edges_of(crowded.port.node().id()))
    cables[edge.to] += edge.is_active ? 1 : 0;
  const size_t own = cables[crowded.to];
  return std::any_of(cables.begin(), cables.end(), [&](const auto& entry) { return entry.second > own; });
}

void RouteSurvey::report_imbalance(const Sweep& sweep, FabricFindings& findings) const {
  std::set<NodeRef> leaves;
  for (const Endpoint& adapter : sweep.routed.others) leaves.insert(adapter.first_switch());
  for (const NodeRef node : topology_.nodes()) {
    Load all;
    for (const auto& edge : graph_.edges_of(node.id())) {
      all.routed += loads_[index_of(edge.port.id())].routed;
      all.fair += loads_[index_of(edge.port.id())].fair;
    }
    for (const auto& edge : graph_.edges_of(node.id())) {
      auto finding = judge_balance(edge.port, all);
      if (!finding) continue;
      // Higher up, a switch sees only the LIDs that the switches below chose to send it, which engines
      // ignore.
      if (has_fewer_cables(edge)) finding->sign = Sign::fewer_cables;
      if (leaves.contains(node) && finding->sign == Sign::none) finding->severity = Severity::warning;
      findings.push_back(std::move(*finding));
    }
  }
}

}  // namespace

FabricFindings find_uneven_routes(const Facts& facts) {
  const Sweep& sweep = facts.sweep;
  if (!sweep.tables || !facts.check.all_routes) return {};
  RouteSurvey survey(*sweep.topology);
  for_each_route(sweep, [&](const auto&... route) { survey.take(route...); });
  FabricFindings findings;
  survey.report_detours(findings);
  // A part of the routes may well be uneven.
  if (sweep.routed.some.size() == sweep.routed.others.size() && !sweep.has_gap(GapKind::table_query) &&
      !sweep.has_gap(GapKind::deadline))
    survey.report_imbalance(sweep, findings);
  return findings;
}

}  // namespace rdmakit
