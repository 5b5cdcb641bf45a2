#include "report/fabric/switch_groups.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/consensus.hpp"
#include "base/disjoint_sets.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {
namespace {

/// A leaf is on the rail of most of its adapters, and a higher switch on that of most switches below it.
std::map<NodeRef, std::string> rails_of_switches(const Tiers& tiers) {
  std::map<NodeRef, std::string> rails;
  std::set<std::string> distinct;
  for (const NodeRef node : tiers.switches()) {
    Consensus<std::string> below;
    for (const PortRef port : tiers.cables_of(node).down) {
      const NodeRef far = port.peer().node();
      if (far->is_switch()) {
        below.add(rails.contains(far) ? rails.at(far) : "");
      } else if (certain_host_of(*far)) {
        below.add(rail_name(port.peer()));
      }
    }
    if (below.agreement() == Agreement::majority && !below.usual().empty())
      distinct.insert(rails[node] = below.usual());
  }
  return distinct.size() > 1 ? rails : decltype(rails)();
}

/// Pods are what a fabric of three tiers falls into without its highest. They are numbered from 1.
std::map<NodeRef, size_t> pods_of_switches(const Topology& topology, const Tiers& tiers) {
  constexpr unsigned highest_in_a_pod = 2;
  std::vector<NodeRef> switches = tiers.switches();
  if (std::erase_if(switches, [&](NodeRef node) { return tiers.of(node) > highest_in_a_pod; }) == 0)
    return {};
  DisjointSets joined(topology.node_count());
  for (const NodeRef node : switches) {
    for (const PortRef port : tiers.cables_of(node).down) {
      if (port.peer().node()->is_switch())
        joined.join(index_of(node.id()), index_of(port.peer().node().id()));
    }
  }
  std::map<size_t, size_t> numbers;
  std::map<NodeRef, size_t> pods;
  for (const NodeRef node : switches)
    pods[node] = numbers.try_emplace(joined.leader_of(index_of(node.id())), numbers.size() + 1).first->second;
  // One leaf does not make a pod.
  const auto leaves =
      static_cast<size_t>(std::ranges::count_if(switches, [&](NodeRef node) { return tiers.of(node) == 1; }));
  return numbers.size() > 1 && leaves >= 2 * numbers.size() ? pods : decltype(pods)();
}

}  // namespace

bool is_in_picture(const Sweep& sweep, NodeRef node) {
  return std::ranges::any_of(node.ports(), [&](PortRef port) { return sweep.selected.contains_cable(port); });
}

std::vector<SwitchGroup> group_switches(const Topology& topology, const Tiers& tiers) {
  const auto rails = rails_of_switches(tiers);
  const auto pods = pods_of_switches(topology, tiers);
  std::map<std::pair<unsigned, std::string>, std::vector<NodeRef>> members;
  for (const NodeRef node : tiers.switches()) {
    std::vector<std::string> words;
    if (const std::vector<PortRef> ports = node.ports(); !ports.empty() && !ports.back()->subnet.empty())
      words.push_back("Subnet " + ports.back()->subnet);
    if (const auto chip = director_chip_of(*node)) {
      words.push_back("Director " + chip->chassis);
    } else {
      if (pods.contains(node)) words.push_back(fmt::format("Pod {}", pods.at(node)));
      if (rails.contains(node)) words.push_back("Rail " + rails.at(node));
    }
    members[{tiers.of(node), join(words, ", ")}].push_back(node);
  }
  std::vector<SwitchGroup> groups;
  groups.reserve(members.size());
  for (auto& [key, switches] : members) groups.push_back({key.first, key.second, std::move(switches)});
  std::ranges::sort(groups, [](const SwitchGroup& a, const SwitchGroup& b) {
    return a.tier != b.tier ? a.tier < b.tier : natural_less(a.title, b.title);
  });
  return groups;
}

}  // namespace rdmakit
