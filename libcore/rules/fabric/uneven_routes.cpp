#include <algorithm>
#include <map>
#include <set>

#include "analysis/routes/route_survey.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/route_faults.hpp"

namespace rdmakit {

// Routes that arrive, but by a longer way or over a crowded cable.
namespace {

constexpr Rule route_detour_rule{
    .name = "route_detour",
    .kind = FindingKind::routing,
    .fires =
        "With --routes: a route is longer than the shortest path. It is a warning if another adapter on the "
        "same switch is reached by a shortest path. Otherwise it is info, since routing engines take detours "
        "to avoid deadlock.",
    .matters = "It adds delay, and loads cables that the traffic need not cross.",
    .advice = "Look in the subnet manager's log and at any routing file that it loads.",
    .word = [](const Finding& finding) { return word_route_fault(finding, "leave the shortest path at"); },
    .members_are_victims = true,
    .needs = Needs::routes,
};

struct HasFewerCables {};

Sentences word_imbalance(const Finding& finding) {
  const Measurement& destinations = finding.measured("destinations");
  const std::string worst =
      fmt::format("{} carries the routes to {} adapters, and its alternatives to about {:.0f} each.",
                  destinations.at.text(), with_commas(destinations.count()),
                  finding.measured("destinations_of_siblings").real());
  if (finding.has_members())
    return {fmt::format("{} carry far more routes than their share. The worst: {}",
                        counted(finding.member_count(), "cable"), worst)};
  if (finding.detail_if<HasFewerCables>() == nullptr) return {worst};
  return {worst + " This switch has fewer cables to that neighbour than to others.",
          "If a cable between the two is missing, put it back."};
}

/// One computation of the routes made them all.
std::optional<Group> by_severity(const Finding& finding) {
  return Group{std::string(to_string(finding.severity))};
}

constexpr Rule route_imbalance_rule{
    .name = "route_imbalance",
    .kind = FindingKind::routing,
    .fires =
        "With --routes on the whole fabric: a cable carries the routes to three times as many adapters as "
        "its alternatives do, and to at least 4 more than its share. It is info at a switch that has no "
        "hosts, or that has fewer cables to that neighbour than to others.",
    .matters = "Without adaptive routing, that cable fills up while the others are idle.",
    .advice = "Make the subnet manager compute all routes anew, at a time when jobs can bear a short pause.",
    .word = word_imbalance,
    .groups = {by_severity},
    .needs = Needs::routes,
};

std::optional<Finding> judge_balance(const Facts& facts, PortRef port, const RouteLoad& own,
                                     const RouteLoad& of_switch) {
  constexpr double far_more = 3;
  constexpr double fewest_extra = 4;
  if (own.routed < own.fair + fewest_extra) return std::nullopt;
  const double usual = (of_switch.routed - own.routed) / (of_switch.fair - own.fair) * own.fair;
  if (own.routed < far_more * usual) return std::nullopt;
  Finding finding(route_imbalance_rule, Severity::info, facts.ends_of(link_of(port)));
  finding.measure(facts.place(port), "destinations", static_cast<uint64_t>(own.routed), far_more * usual)
      .measure(facts.place(port), "destinations_of_siblings", usual);
  finding.weight = own.routed / own.fair;
  return finding;
}

/// Whether its switch has more parallel cables to some other neighbour. Engines that balance between switches
/// then crowd this one, however often they compute the routes.
bool has_fewer_cables(const SwitchGraph& graph, const SwitchGraph::Edge& crowded) {
  std::map<NodeId, size_t> cables;
  for (const auto& edge : graph.edges_of(crowded.port.node().id())) cables[edge.to] += edge.is_active ? 1 : 0;
  const size_t own = cables[crowded.to];
  return std::ranges::any_of(cables, [&](const auto& entry) { return entry.second > own; });
}

void add_imbalance(const Facts& facts, const RouteSurvey& survey, Findings& findings) {
  std::set<NodeRef> leaves;
  for (const Endpoint& adapter : facts.as_read.routed.others) leaves.insert(adapter.first_switch());
  for (const NodeRef node : facts.as_read.topology->nodes()) {
    RouteLoad all;
    for (const auto& edge : survey.graph().edges_of(node.id())) {
      all.routed += survey.load_of(edge.port).routed;
      all.fair += survey.load_of(edge.port).fair;
    }
    for (const auto& edge : survey.graph().edges_of(node.id())) {
      auto finding = judge_balance(facts, edge.port, survey.load_of(edge.port), all);
      if (!finding) continue;
      if (has_fewer_cables(survey.graph(), edge)) {
        finding->detail = HasFewerCables();
      } else if (leaves.contains(node)) {
        // Higher up, a switch sees only the LIDs that those below chose to send it, which engines ignore.
        finding->severity = Severity::warning;
      }
      findings.push_back(std::move(*finding));
    }
  }
}

Findings find_uneven_routes(const Facts& facts) {
  const Sweep& sweep = facts.as_read;
  if (!sweep.tables || !facts.evidence.all_routes) return {};
  RouteFaults detours(facts, route_detour_rule);
  const RouteSurvey survey(sweep, [&](const Detour& each) {
    detours.add(each.destination, {each.exit.node(),
                                   {each.exit},
                                   each.is_exception ? Severity::warning : Severity::info,
                                   each.routes,
                                   each.lid});
  });
  Findings findings;
  detours.report(findings);
  // A part of the routes may well be uneven.
  if (sweep.routed.some.size() == sweep.routed.others.size() && !sweep.has_gap(GapKind::table_query) &&
      !sweep.has_gap(GapKind::deadline))
    add_imbalance(facts, survey, findings);
  return findings;
}

}  // namespace

const FabricFamily uneven_routes_family{{&route_detour_rule, &route_imbalance_rule}, find_uneven_routes};

}  // namespace rdmakit
