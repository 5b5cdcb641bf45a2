#include "analysis/fabric/route_faults.hpp"

#include <set>

namespace rdmakit {

uint64_t count_followed_pairs(const Sweep& sweep) {
  uint64_t pairs = 0;
  for_each_route(sweep, [&](const Neighbours& senders, const Endpoint& to, Lid lid, const Trace& trace) {
    if (lid == to.lids[0] && trace.outcome != Outcome::unread) pairs += senders.senders_to(to);
  });
  return pairs;
}

std::optional<FabricRule> rule_broken_by(const Trace& trace) {
  if (!trace.is_broken()) return std::nullopt;
  if (trace.outcome == Outcome::loop) return FabricRule::route_loop;
  return trace.outcome == Outcome::dead_link ? FabricRule::route_dead_end : FabricRule::route_hole;
}

void RouteFaults::add(PortRef destination, Fault fault) {
  const auto [entry, is_new] = faults_.try_emplace({destination, fault.place[0].node}, fault);
  if (is_new) return;
  entry->second.routes += fault.routes;
  entry->second.severity = std::max(entry->second.severity, fault.severity);
}

void RouteFaults::report(FabricFindings& findings, bool one_cause) const {
  // Each switch points toward the one that stands for its cause.
  std::map<NodeRef, NodeRef> leaders;
  const auto leader_of = [&](NodeRef node) {
    for (auto next = leaders.find(node); next != leaders.end(); next = leaders.find(node))
      node = next->second;
    return node;
  };
  const Faults::key_type* previous = nullptr;
  for (const auto& [key, fault] : faults_) {
    if (previous != nullptr && (one_cause || previous->first == key.first)) {
      const NodeRef joined = leader_of(previous->second);
      if (const NodeRef own = leader_of(key.second); own != joined) leaders[own] = joined;
    }
    previous = &key;
  }
  std::map<NodeRef, std::vector<const Faults::value_type*>> causes;
  for (const auto& entry : faults_) causes[leader_of(entry.first.second)].push_back(&entry);
  for (const auto& [leader, faults] : causes) findings.push_back(finding_for(faults));
}

FabricFinding RouteFaults::finding_for(const std::vector<const Faults::value_type*>& faults) const {
  FabricFinding finding(rule_, Severity::info, {});
  std::vector<PortRef> destinations;
  std::set<NodeRef> switches;
  std::set<FabricEnd::Identity> places;
  size_t routes = 0;
  for (const auto* entry : faults) {
    const auto& [destination, node] = entry->first;
    if (destinations.empty() || destinations.back() != destination) destinations.push_back(destination);
    switches.insert(node);
    routes += entry->second.routes;
    finding.severity = std::max(finding.severity, entry->second.severity);
    for (const FabricEnd& end : entry->second.place) {
      if (places.insert(end.identity()).second) finding.related.push_back(end);
    }
  }
  sort_as_listed(destinations);
  if (destinations.size() == 1) {
    finding.ends = {destinations[0]};
    finding.measure(destinations[0], "lid", faults[0]->second.lid);
  } else {
    if (switches.size() == 1) finding.ends = {*switches.begin()};
    for (const PortRef destination : destinations) finding.members.push_back({destination});
  }
  const FabricEnd at = finding.ends.empty() ? whole_fabric() : finding.ends[0];
  finding.measure(at, "routes", routes).measure(at, "switches", switches.size());
  finding.weight = static_cast<double>(routes);
  return finding;
}

}  // namespace rdmakit
