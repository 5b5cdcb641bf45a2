#include "analysis/routes/path_traces.hpp"

#include <set>

#include "model/fabric/switch_graph.hpp"

namespace rdmakit {

std::vector<TracedPath> trace_paths(const Sweep& sweep) {
  const SwitchGraph graph(*sweep.topology);
  std::vector<TracedPath> paths;
  std::set<std::pair<PortRef, PortRef>> traced;  // Between a host's own adapters, each pair comes up twice.
  for (const Endpoint& one : sweep.routed.some) {
    for (const Endpoint& other : sweep.routed.others) {
      if (one.is_same_as(other) || !one.can_reach(other) ||
          !traced.insert(std::minmax(one.port, other.port)).second)
        continue;
      const uint64_t alternatives = graph.count_shortest_paths(one, other);
      for (const auto& [from, to] : {std::pair(&one, &other), std::pair(&other, &one)}) {
        TracedPath& path = paths.emplace_back(TracedPath{from, to, {}, alternatives});
        follow_route(*sweep.tables, *from, *to, to->lids.empty() ? 0 : to->lids[0], path.trace);
      }
    }
  }
  return paths;
}

}  // namespace rdmakit
