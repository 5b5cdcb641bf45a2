#include "rules/fabric/route_faults.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

struct WrongTurns {
  Places places;
};

}  // namespace

void RouteFaults::add(PortRef destination, Fault fault) {
  const auto [entry, is_new] = faults_.try_emplace({destination, fault.at}, fault);
  if (is_new) return;
  entry->second.routes += fault.routes;
  entry->second.severity = std::max(entry->second.severity, fault.severity);
}

void RouteFaults::report(Findings& findings, bool one_cause) const {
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

Finding RouteFaults::finding_for(const std::vector<const Faults::value_type*>& faults) const {
  Finding finding(rule_, Severity::info);
  std::vector<PortRef> destinations;
  std::set<NodeRef> switches;
  std::set<Place::Key> known;
  WrongTurns turns;
  size_t routes = 0;
  for (const auto* entry : faults) {
    const auto& [destination, node] = entry->first;
    const Fault& fault = entry->second;
    if (destinations.empty() || destinations.back() != destination) destinations.push_back(destination);
    switches.insert(node);
    routes += fault.routes;
    finding.severity = std::max(finding.severity, fault.severity);
    for (const Place& place : fault.exits.empty() ? Places{facts_.place(node)} : facts_.places(fault.exits)) {
      if (known.insert(place.key()).second) turns.places.push_back(place);
    }
  }
  sort_as_listed(destinations);
  if (destinations.size() == 1) {
    finding.ends = facts_.places(destinations);
    finding.measure(finding.ends[0], "lid", faults[0]->second.lid);
  } else {
    if (switches.size() == 1) finding.ends = {facts_.place(*switches.begin())};
    for (const PortRef destination : destinations) finding.members.push_back({facts_.place(destination)});
  }
  const Place at = finding.ends.empty() ? Place() : finding.ends[0];
  finding.measure(at, "routes", routes).measure(at, "switches", switches.size());
  finding.weight = static_cast<double>(routes);
  finding.detail = std::move(turns);
  return finding;
}

Sentences word_route_fault(const Finding& finding, std::string_view what) {
  constexpr size_t most_adapters = 3;
  constexpr size_t most_turns = 4;
  Places adapters;
  for (const Places& member : finding.members) adapters.push_back(member[0].whole());
  const std::string destinations =
      adapters.empty()
          ? fmt::format("this adapter (LID {})", finding.measured("lid").count())
          : fmt::format("{} ({})", counted(adapters.size(), "adapter"), some_places(adapters, most_adapters));
  return {fmt::format("Packets for {} {} {}. It affects {}.", destinations, what,
                      some_places(finding.detail_as<WrongTurns>().places, most_turns),
                      counted(finding.measured("routes").count(), "route"))};
}

}  // namespace rdmakit
