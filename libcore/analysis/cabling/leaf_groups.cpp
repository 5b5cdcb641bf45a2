#include "analysis/cabling/leaf_groups.hpp"

#include <algorithm>
#include <set>

#include "base/disjoint_sets.hpp"

namespace rdmakit {
namespace {

/// Two leaves are rails of one group if most hosts of each are on the other too. A stray cable joins nothing.
DisjointSets rail_groups(const HostLeaves& hosts, size_t leaf_count) {
  std::map<std::pair<Leaf, Leaf>, size_t> shared;
  for (const auto& [name, switches] : hosts) {
    const std::set leaves(switches.begin(),
                          switches.begin() + std::min<ptrdiff_t>(std::ssize(switches), most_rails));
    for (const Leaf a : leaves) {
      for (const Leaf b : leaves) ++shared[{a, b}];
    }
  }
  DisjointSets groups(leaf_count);
  for (const auto& [pair, count] : shared) {
    const auto [a, b] = pair;
    if (2 * count > std::max(shared.at({a, a}), shared.at({b, b}))) groups.join(a, b);
  }
  return groups;
}

}  // namespace

std::vector<LeafGroup> leaf_groups(const HostLeaves& hosts, size_t leaf_count) {
  DisjointSets sets = rail_groups(hosts, leaf_count);
  std::map<size_t, LeafGroup> by_leader;
  for (const auto& [name, leaves] : hosts) {
    std::map<size_t, size_t> votes;
    for (const Leaf leaf : leaves) ++votes[sets.leader_of(leaf)];
    const Leaf home = std::ranges::max(leaves, {}, [&](Leaf leaf) { return votes.at(sets.leader_of(leaf)); });
    by_leader[sets.leader_of(home)].hosts.push_back(name);
  }
  for (Leaf leaf = 0; leaf < leaf_count; ++leaf) {
    if (by_leader.contains(sets.leader_of(leaf))) by_leader.at(sets.leader_of(leaf)).leaves.push_back(leaf);
  }
  std::vector<LeafGroup> groups;
  groups.reserve(by_leader.size());
  for (auto& [leader, group] : by_leader) groups.push_back(std::move(group));
  return groups;
}

}  // namespace rdmakit
