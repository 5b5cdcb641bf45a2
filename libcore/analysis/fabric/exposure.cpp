#include <map>
#include <utility>

#include "analysis/fabric/check.hpp"
#include "analysis/fabric/route_faults.hpp"

namespace rdmakit {
namespace {

using FindingIndexes = std::vector<size_t>;

/// A broken route never reaches the destination that its finding names.
bool names_destinations(const FabricFinding& finding) {
  return finding.is(FabricRule::route_loop) || finding.is(FabricRule::route_hole) ||
         finding.is(FabricRule::route_dead_end);
}

std::map<std::pair<const Rule*, PortRef>, size_t> findings_by_destination(const FabricFindings& findings) {
  std::map<std::pair<const Rule*, PortRef>, size_t> by_destination;
  for (size_t index = 0; index < findings.size(); ++index) {
    const FabricFinding& finding = findings[index];
    if (!names_destinations(finding)) continue;
    for (const FabricEnds& ends :
         finding.members.empty() ? std::vector<FabricEnds>{finding.ends} : finding.members)
      by_destination[{finding.rule, ends[0].port}] = index;
  }
  return by_destination;
}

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
    const FabricFinding& finding = findings[index];
    if (names_destinations(finding)) continue;
    mark_ends(finding.ends);
    if (finding.is(FabricRule::congestion_root)) continue;
    for (const FabricEnds& member : finding.members) mark_ends(member);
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
  const auto by_destination = findings_by_destination(findings);
  std::vector<double> crossing(findings.size());
  std::vector<size_t> last_route(findings.size());
  size_t route = 0;
  double pairs = 0;
  bool all_are_known = true;
  const auto count = [&](const Trace& trace, PortRef destination, double weight) {
    all_are_known = all_are_known && trace.outcome != Outcome::unread;
    pairs += weight;
    ++route;
    for (const PortRef hop : trace.hops) {
      for (const size_t index : by_port[index_of(hop.id())]) {
        if (std::exchange(last_route[index], route) != route) crossing[index] += weight;
      }
    }
    const auto rule = rule_broken_by(trace);
    const auto broken = rule ? by_destination.find({describe(*rule), destination}) : by_destination.end();
    if (broken != by_destination.end()) crossing[broken->second] += weight;
  };
  Trace trace;
  for (const Neighbours& senders : senders_alike(sweep.job, by_port)) {
    for (const Endpoint& receiver : sweep.job) {
      const Endpoint* sender = senders.sender_to(receiver);
      if (sender == nullptr) continue;
      // The routes to a port's LIDs share its pair's weight.
      for (const Lid lid : receiver.lids) {
        follow_route(*sweep.tables, *sender, receiver, lid, trace);
        count(trace, receiver.port,
              static_cast<double>(senders.senders_to(receiver)) / static_cast<double>(receiver.lids.size()));
      }
    }
  }
  for (size_t index = 0; pairs > 0 && index < findings.size(); ++index) {
    FabricFinding& finding = findings[index];
    const bool has_place = !finding.ends.empty() || !finding.members.empty();
    if (has_place && finding.rule->kind != FindingKind::subnet_manager &&
        !finding.is(FabricRule::route_detour) && (all_are_known || crossing[index] > 0))
      finding.exposure = crossing[index] / pairs;
  }
}

}  // namespace rdmakit
