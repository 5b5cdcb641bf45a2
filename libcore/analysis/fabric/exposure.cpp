#include <map>
#include <utility>

#include "analysis/fabric/check.hpp"

namespace rdmakit {
namespace {

using FindingIndexes = std::vector<size_t>;

/// By port id: the findings that a packet meets when it leaves by that port.
std::vector<FindingIndexes> findings_by_port(const FabricFindings& findings, const Topology& topology) {
  std::vector<FindingIndexes> by_port(topology.port_count());
  for (size_t index = 0; index < findings.size(); ++index) {
    const auto mark = [&](PortRef port) {
      if (!port) return;
      FindingIndexes& marks = by_port[index_of(port.id())];
      if (marks.empty() || marks.back() != index) marks.push_back(index);
    };
    const auto mark_ends = [&](const FabricEnds& ends) {
      for (const FabricEnd& end : ends) {
        // The end may be of the expected cabling.
        const NodeRef node = end.node ? topology.find_node(end.node->guid) : NodeRef();
        if (!node) continue;
        for (const PortRef port : end.port ? std::vector{node.port(end.port->number)} : node.ports()) {
          mark(port);
          if (port) mark(port.peer());
        }
      }
    };
    mark_ends(findings[index].ends);
    for (const FabricEnds& member : findings[index].members) mark_ends(member);
  }
  return by_port;
}

/// Splits the neighbours further, so that all of a group meet the same findings on their own cables.
std::vector<Neighbours> senders_alike(const Endpoints& job, const std::vector<FindingIndexes>& by_port) {
  std::vector<Neighbours> groups;
  for (const Neighbours& neighbours : group_by_switch(job)) {
    std::map<FindingIndexes, Neighbours> parts;
    for (const Endpoint* member : neighbours.members)
      parts[by_port[index_of(member->port.id())]].members.push_back(member);
    for (auto& [marks, part] : parts) groups.push_back(std::move(part));
  }
  return groups;
}

}  // namespace

void add_exposure(FabricFindings& findings, const Sweep& sweep) {
  if (!sweep.tables || findings.empty()) return;
  const auto by_port = findings_by_port(findings, *sweep.topology);
  std::vector<size_t> crossing(findings.size());
  std::vector<size_t> last_route(findings.size());
  size_t route = 0;
  size_t pairs = 0;
  bool all_are_known = true;
  Trace trace;
  for (const Neighbours& senders : senders_alike(sweep.job, by_port)) {
    for (const Endpoint& receiver : sweep.job) {
      const Endpoint* sender = senders.sender_to(receiver);
      if (sender == nullptr || receiver.lids.empty()) continue;
      follow_route(*sweep.tables, *sender, receiver, receiver.lids[0], trace);
      all_are_known = all_are_known && trace.outcome != Outcome::unread;
      const size_t count = senders.senders_to(receiver);
      pairs += count;
      ++route;
      for (const PortRef hop : trace.hops) {
        for (const size_t index : by_port[index_of(hop.id())]) {
          if (std::exchange(last_route[index], route) != route) crossing[index] += count;
        }
      }
    }
  }
  for (size_t index = 0; pairs > 0 && index < findings.size(); ++index) {
    FabricFinding& finding = findings[index];
    const auto broken = finding.measured("routes").number();
    const bool has_place = !finding.ends.empty() || !finding.members.empty();
    // No route crosses a subnet manager, and a broken one never reaches the destination that its finding
    // names.
    if (finding.rule->kind == FindingKind::subnet_manager || broken || !has_place) continue;
    if (all_are_known || crossing[index] > 0)
      finding.exposure = static_cast<double>(crossing[index]) / static_cast<double>(pairs);
  }
}

}  // namespace rdmakit
