#include "analysis/fabric/facts.hpp"
#include "analysis/fabric/route_faults.hpp"

namespace rdmakit {
namespace {

/// The same from wherever the loop was entered.
FabricEnds ports_of_loop(const Trace& trace) {
  std::vector<PortRef> ports(std::find_if(trace.hops.begin(), trace.hops.end(),
                                          [&](PortRef hop) { return hop.node() == trace.stop; }),
                             trace.hops.end());
  const auto first =
      std::min_element(ports.begin(), ports.end(), [](PortRef a, PortRef b) { return listed_before(a, b); });
  std::rotate(ports.begin(), first, ports.end());
  return {ports.begin(), ports.end()};
}

}  // namespace

FabricFindings find_broken_routes(const Facts& facts) {
  if (!facts.sweep.tables) return {};
  RouteFaults loops(FabricRule::route_loop);
  RouteFaults holes(FabricRule::route_hole);
  RouteFaults dead_ends(FabricRule::route_dead_end);
  for_each_route(
      facts.sweep, [&](const Neighbours& senders, const Endpoint& to, Lid lid, const Trace& trace) {
        if (!trace.is_broken()) return;
        const auto add = [&](RouteFaults& faults, FabricEnds place) {
          faults.add(to.port, {std::move(place), Severity::critical, senders.senders_to(to), lid});
        };
        if (trace.outcome == Outcome::loop) return add(loops, ports_of_loop(trace));
        trace.outcome == Outcome::dead_link ? add(dead_ends, {trace.hops.back()}) : add(holes, {trace.stop});
      });
  FabricFindings findings;
  loops.report(findings);
  holes.report(findings);
  // Whichever links were lost, the one cause is that nobody has rerouted.
  dead_ends.report(findings, true);
  return findings;
}

}  // namespace rdmakit
