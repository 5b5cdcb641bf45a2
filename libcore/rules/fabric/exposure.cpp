#include "rules/fabric/exposure.hpp"

#include <map>
#include <utility>

#include "rules/fabric/route_faults.hpp"

namespace rdmakit {
namespace {

using FindingIndexes = std::vector<size_t>;

/// A broken route never reaches the destination that its finding names.
bool names_destinations(const Finding& finding) {
  return finding.rule->cause == Cause::broken_route;
}

/// A detour is on the way to its places, and the subnet manager is on no way at all.
bool has_exposure(const Finding& finding) {
  const Rule& rule = *finding.rule;
  const bool is_detour =
      rule.kind == FindingKind::routing && rule.members_are_victims && !names_destinations(finding);
  return (!finding.ends.empty() || finding.has_members()) && rule.kind != FindingKind::subnet_manager &&
         !is_detour;
}

std::map<std::pair<const Rule*, PortKey>, size_t> findings_by_destination(const Findings& findings) {
  std::map<std::pair<const Rule*, PortKey>, size_t> by_destination;
  for (size_t index = 0; index < findings.size(); ++index) {
    if (!names_destinations(findings[index])) continue;
    for (const Place& destination : cover_by_members(findings[index]).places)
      by_destination[{findings[index].rule, port_key_of(destination)}] = index;
  }
  return by_destination;
}

/// By port id: the findings that a packet meets when it leaves by that port.
std::vector<FindingIndexes> findings_by_port(const Findings& findings, const Topology& topology) {
  std::vector<FindingIndexes> by_port(topology.port_count());
  for (size_t index = 0; index < findings.size(); ++index) {
    const auto mark = [&](PortRef port) {
      if (!port) return;
      FindingIndexes& marks = by_port[index_of(port.id())];
      if (marks.empty() || marks.back() != index) marks.push_back(index);
    };
    const auto mark_ends = [&](const Places& ends) {
      for (const Place& end : ends) {
        const NodeRef node = end.guid() ? topology.find_node(*end.guid()) : NodeRef();
        if (!node) continue;
        for (const PortRef port : end.port() ? std::vector{node.port(port_number_of(end))} : node.ports()) {
          mark(port);
          if (port) mark(port.peer());
        }
      }
    };
    const Finding& finding = findings[index];
    if (names_destinations(finding)) continue;
    mark_ends(finding.ends);
    if (finding.rule->members_are_victims) continue;
    for (const Places* member : finding.all_members()) mark_ends(*member);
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

void add_exposure(Findings& findings, const Sweep& sweep) {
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
    const auto broken =
        by_destination.find({rule_broken_by(trace), {destination.node()->guid, destination->number}});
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
    if (has_exposure(findings[index]) && (all_are_known || crossing[index] > 0))
      findings[index].exposure = crossing[index] / pairs;
  }
}

}  // namespace rdmakit
