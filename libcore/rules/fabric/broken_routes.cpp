#include <algorithm>
#include <map>

#include "analysis/routes/all_routes.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/route_faults.hpp"

namespace rdmakit {

// Routes that do not arrive.
namespace {

constexpr Rule route_loop_rule{
    .name = "route_loop",
    .kind = FindingKind::routing,
    .fires =
        "With --routes or --paths: the forwarding tables send packets for an adapter in a circle. It is "
        "critical.",
    .matters = "They never arrive, and they can block other traffic on the cables of the loop.",
    .advice =
        "Run again, since tables are inconsistent while they are rewritten. If it lasts, look in the subnet "
        "manager's log and at any routing file that it loads.",
    .word = [](const Finding& finding) { return word_route_fault(finding, "go in a circle through"); },
    .cause = Cause::broken_route,
    .members_are_victims = true,
    .needs = Needs::routes,
};

constexpr Rule route_hole_rule{
    .name = "route_hole",
    .kind = FindingKind::routing,
    .fires =
        "With --routes or --paths: a switch on a route has no entry for an active adapter, or delivers its "
        "packets to another node. It is critical.",
    .method =
        "--routes follows the route between every two active adapters, for each of their LIDs, or with a "
        "selection those that start or end in it. Faults that share a destination or a switch are one "
        "finding. Routes to switches are not checked, so the empty entries that some routing engines leave "
        "between spines are no fault.",
    .matters = "Some hosts cannot reach that adapter.",
    .advice =
        "Run again, since a host that has just booted has no routes yet. If it lasts, look in the subnet "
        "manager's log and at its routing engine's root switches.",
    .word = [](const Finding& finding) { return word_route_fault(finding, "have no route at"); },
    .cause = Cause::broken_route,
    .members_are_victims = true,
    .needs = Needs::routes,
};

constexpr Rule route_dead_end_rule{
    .name = "route_dead_end",
    .kind = FindingKind::routing,
    .fires =
        "With --routes or --paths: routes between adapters lead to a port that is not active. It is "
        "critical.",
    .matters =
        "Their packets are dropped there until the subnet manager reroutes, which should take seconds.",
    .advice = "See that the subnet manager is running and has noticed the lost link.",
    .word =
        [](const Finding& finding) {
          return word_route_fault(finding, "are sent to a link that is not active, at");
        },
    .cause = Cause::broken_route,
    .members_are_victims = true,
    .drains = never,
    .needs = Needs::routes,
};

/// The same from wherever the loop was entered.
std::vector<PortRef> ports_of_loop(const Trace& trace) {
  std::vector<PortRef> ports(std::ranges::find(trace.hops, trace.stop, &PortRef::node), trace.hops.end());
  const auto first =
      std::ranges::min_element(ports, [](PortRef a, PortRef b) { return listed_before(a, b); });
  std::rotate(ports.begin(), first, ports.end());
  return ports;
}

Findings find_broken_routes(const Facts& facts) {
  if (!facts.as_read.tables) return {};
  RouteFaults loops(facts, route_loop_rule);
  RouteFaults holes(facts, route_hole_rule);
  RouteFaults dead_ends(facts, route_dead_end_rule);
  Trace trace;
  for_each_lid(facts.as_read, [&](const RoutesToLid& to) {
    for (const Routes& routes : to.routes) {
      if (!breaks_route(routes.outcome)) continue;
      follow_route(*facts.as_read.tables, *routes.sender, to.receiver, to.lid, trace);
      const bool is_loop = trace.outcome == Outcome::loop;
      const bool is_dead_end = trace.outcome == Outcome::dead_link;
      const auto exits = is_loop       ? ports_of_loop(trace)
                         : is_dead_end ? std::vector{trace.hops.back()}
                                       : std::vector<PortRef>();
      (is_loop       ? loops
       : is_dead_end ? dead_ends
                     : holes)
          .add(to.receiver.port, {exits.empty() ? trace.stop : exits[0].node(), exits, Severity::critical,
                                  routes.count, to.lid});
    }
  });
  Findings findings;
  loops.report(findings);
  holes.report(findings);
  // Whichever links were lost, the one cause is that nobody has rerouted.
  dead_ends.report(findings, true);
  return findings;
}

}  // namespace

const FabricFamily broken_routes_family{{&route_loop_rule, &route_hole_rule, &route_dead_end_rule},
                                        find_broken_routes};

const Rule* rule_broken_by(const Trace& trace) {
  if (!trace.is_broken()) return nullptr;
  if (trace.outcome == Outcome::loop) return &route_loop_rule;
  return trace.outcome == Outcome::dead_link ? &route_dead_end_rule : &route_hole_rule;
}

/// Counters are fetched by LID, so a node that the routes do not reach gives none.
void join_effects_of_broken_routes(Findings& findings) {
  Finding* dead_end = nullptr;
  std::map<std::optional<Guid>, Finding*> unreached;
  for (Finding& finding : findings) {
    if (finding.acknowledged || finding.rule->cause != Cause::broken_route) continue;
    if (finding.rule == &route_dead_end_rule) dead_end = &finding;
    for (const Place& destination : cover_by_members(finding).places)
      unreached.emplace(destination.guid(), &finding);
  }
  if (unreached.empty()) return;
  take_each(findings, [&](Finding& finding) {
    if (!finding.rule->follows_from(Cause::broken_route) || finding.acknowledged || finding.ends.empty())
      return false;
    const auto own = unreached.find(finding.ends.back().guid());
    // A lost link breaks the way back for replies too.
    Finding* cause = own != unreached.end() ? own->second : dead_end;
    if (cause != nullptr)
      cause->nest(std::move(finding.measure(finding.ends.back(), "nodes_unread", 1)), Role::effect);
    return cause != nullptr;
  });
}

}  // namespace rdmakit
