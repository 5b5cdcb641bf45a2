#include "analysis/shape/host_tree.hpp"

#include <map>
#include <set>

#include "base/text.hpp"
#include "model/fabric/disjoint_sets.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/tiers.hpp"

namespace rdmakit {
namespace {

/// For each host, the switch of each of its adapters, in the order of their names.
using HostSwitches = std::map<std::string, std::vector<NodeRef>>;

HostSwitches switches_by_host(const Sweep& sweep) {
  HostSwitches hosts;
  for (const PortRef port : listed_ports(sweep)) {
    const auto host = certain_host_of(*port.node());
    if (host && port.peer() && port.peer().node()->is_switch()) hosts[*host].push_back(port.peer().node());
  }
  return hosts;
}

/// Two leaves are rails of one group if most hosts of each are on the other too. A stray cable joins nothing.
DisjointSets rail_groups(const HostSwitches& hosts, size_t node_count) {
  std::map<std::pair<NodeRef, NodeRef>, size_t> shared;
  for (const auto& [name, switches] : hosts) {
    constexpr size_t most_rails = 64;
    const std::set leaves(switches.begin(),
                          switches.begin() + std::min<ptrdiff_t>(std::ssize(switches), most_rails));
    for (const NodeRef a : leaves) {
      for (const NodeRef b : leaves) ++shared[{a, b}];
    }
  }
  DisjointSets groups(node_count);
  for (const auto& [pair, count] : shared) {
    const auto [a, b] = pair;
    if (2 * count > std::max(shared.at({a, a}), shared.at({b, b})))
      groups.join(index_of(a.id()), index_of(b.id()));
  }
  return groups;
}

/// A host goes where most of its adapters are, or else where its first one is.
std::vector<HostBranch> lowest_branches(const Sweep& sweep) {
  const HostSwitches hosts = switches_by_host(sweep);
  DisjointSets groups = rail_groups(hosts, sweep.topology->node_count());
  const auto group_of = [&](NodeRef node) { return groups.leader_of(index_of(node.id())); };
  std::map<size_t, HostBranch> by_group;
  for (const auto& [name, switches] : hosts) {
    std::map<size_t, size_t> votes;
    for (const NodeRef node : switches) ++votes[group_of(node)];
    const NodeRef home =
        std::ranges::max(switches, {}, [&](NodeRef node) { return votes.at(group_of(node)); });
    by_group[group_of(home)].hosts.push_back(name);
  }
  for (const NodeRef node : sweep.topology->nodes()) {
    if (by_group.contains(group_of(node))) by_group.at(group_of(node)).switches.push_back(node);
  }
  std::vector<HostBranch> branches;
  for (auto& [group, branch] : by_group) {
    sort_as_listed(branch.switches);
    branches.push_back(std::move(branch));
  }
  std::ranges::sort(branches, [](const HostBranch& a, const HostBranch& b) {
    return listed_before(a.switches[0], b.switches[0]);
  });
  return branches;
}

/// A branch that has no parent yet, and the highest switches that it has reached.
struct OpenBranch {
  size_t branch = 0;
  std::set<NodeRef> top;
};

void climb(OpenBranch& open, const Tiers& tiers, unsigned tier) {
  std::set<NodeRef> above;
  for (const NodeRef node : open.top) {
    if (tiers.of(node) >= tier) above.insert(node);
    for (const PortRef port : tiers.of(node) < tier ? tiers.cables_of(node).up : std::vector<PortRef>())
      above.insert(port.peer().node());
  }
  if (!above.empty()) open.top = std::move(above);
}

/// Branches that have reached a common switch get one parent.
std::vector<OpenBranch> join_branches(const std::vector<OpenBranch>& open, std::vector<HostBranch>& tree) {
  DisjointSets families(open.size());
  std::map<NodeRef, size_t> first_below;
  for (size_t index = 0; index < open.size(); ++index) {
    for (const NodeRef node : open[index].top)
      families.join(index, first_below.try_emplace(node, index).first->second);
  }
  std::map<size_t, std::vector<const OpenBranch*>> by_family;
  for (size_t index = 0; index < open.size(); ++index)
    by_family[families.leader_of(index)].push_back(&open[index]);
  std::vector<OpenBranch> next;
  for (const auto& [leader, family] : by_family) {
    OpenBranch& joined = next.emplace_back(*family[0]);
    if (family.size() == 1) continue;
    joined.branch = tree.size();
    HostBranch& parent = tree.emplace_back();
    for (const OpenBranch* child : family) {
      parent.children.push_back(child->branch);
      joined.top.insert(child->top.begin(), child->top.end());
    }
    parent.switches = {joined.top.begin(), joined.top.end()};
    sort_as_listed(parent.switches);
  }
  return next;
}

}  // namespace

std::vector<HostBranch> host_tree(const Sweep& sweep) {
  std::vector<HostBranch> tree = lowest_branches(sweep);
  if (tree.empty()) return tree;
  std::vector<OpenBranch> open;
  for (size_t index = 0; index < tree.size(); ++index)
    open.push_back({index, {tree[index].switches.begin(), tree[index].switches.end()}});
  const Tiers tiers(*sweep.topology);
  for (unsigned tier = 2; tier <= tiers.of(tiers.switches().back()); ++tier) {
    for (OpenBranch& each : open) climb(each, tiers, tier);
    open = join_branches(open, tree);
  }
  // The groups of a dragonfly or a mesh have no switch in common, and a job must still be able to span them.
  if (open.size() > 1) {
    HostBranch& root = tree.emplace_back();
    for (const OpenBranch& each : open) root.children.push_back(each.branch);
  }
  return tree;
}

}  // namespace rdmakit
