#include "analysis/triage/job_paths.hpp"

#include <algorithm>
#include <map>

#include "analysis/probe/locate.hpp"
#include "model/fabric/event_filter.hpp"
#include "model/fabric/places.hpp"
#include "model/fabric/port_filter.hpp"

namespace rdmakit {

JobPaths::JobPaths(const FabricPast& fabric, const std::set<std::string>& hosts) : places_(fabric.places) {
  for (const PortRef port : places_.topology->ports()) places_.selected.insert(port);
  if (!hosts.empty())
    apply_filter(places_, {.names = {hosts.begin(), hosts.end()}, .reach = Reach::shortest_paths});
}

std::set<std::string> JobPaths::unknown_hosts() const {
  std::set<std::string> hosts;
  for (const Gap& gap : places_.gaps) {
    if (gap.kind == GapKind::not_found) hosts.insert(gap.name);
  }
  return hosts;
}

bool JobPaths::cross(const FabricTrouble& trouble) const {
  return std::ranges::any_of(trouble.places, [&](const Place& place) { return is_selected(place, places_); });
}

std::vector<std::vector<Places>> locate_on_routes(const ProbeResult& probe, const Sweep& fabric) {
  constexpr double background = 1e-4;
  if (!fabric.tables) return {};
  std::multimap<Lid, Endpoint> adapters;
  for (const PortRef port : fabric.topology->ports()) {
    if (const auto lid = port->lid; lid && !port.node()->is_switch()) adapters.emplace(*lid, Endpoint(port));
  }
  // Each part is the port by which a packet leaves.
  PathParts map{ProbeRun()};
  map.parts.resize(fabric.topology->port_count());
  map.hops_of_part.resize(map.parts.size());
  std::vector<PathOutcome> outcomes;
  Trace trace;
  for (const ProbeResult::Path& path : probe.paths) {
    // The two LIDs may be in use on several subnets, and then nothing says which is meant.
    std::vector<std::pair<const Endpoint*, const Endpoint*>> pairs;
    for (auto [from, last] = adapters.equal_range(path.from); from != last; ++from) {
      for (auto [to, end] = adapters.equal_range(path.to); to != end; ++to) {
        if (from->second.can_reach(to->second)) pairs.emplace_back(&from->second, &to->second);
      }
    }
    if (pairs.size() != 1) continue;
    follow_route(*fabric.tables, *pairs[0].first, *pairs[0].second, path.to, trace);
    if (trace.outcome != Outcome::arrived) continue;
    std::vector<PartId>& parts = map.paths.emplace_back().parts;
    for (const PortRef hop : trace.hops) parts.push_back(static_cast<PartId>(index_of(hop.id())));
    outcomes.push_back({static_cast<double>(path.sent), static_cast<double>(path.lost), background});
  }
  const FabricPlaces places;
  std::vector<std::vector<Places>> found;
  std::set<PortRef> named;
  for (const Culprit& culprit : locate(map, outcomes).culprits) {
    std::vector<Places> cables;
    for (const PartId part : culprit.parts) {
      const PortRef port(*fabric.topology, PortId{part});
      // The probe has judged the adapters itself, and a cable may fail both ways.
      if (port.node()->is_switch() && port.peer().node()->is_switch() &&
          named.insert(std::min(port, port.peer())).second)
        cables.push_back({places.place(port), places.place(port.peer())});
    }
    if (!cables.empty()) found.push_back(std::move(cables));
  }
  return found;
}

}  // namespace rdmakit
