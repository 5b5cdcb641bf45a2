#include "analysis/shape/host_tree.hpp"

#include <map>
#include <set>

#include "analysis/cabling/leaf_groups.hpp"
#include "analysis/shape/job_subnets.hpp"
#include "base/disjoint_sets.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/tiers.hpp"

namespace rdmakit {
namespace {

std::vector<HostBranch> lowest_branches(const Sweep& sweep) {
  HostLeaves hosts;
  const std::set<std::string> subnets = job_subnets(*sweep.topology);
  for (const PortRef port : listed_ports(sweep)) {
    const auto host = certain_host_of(*port.node());
    if (host && subnets.contains(port->subnet) && port.peer() && port.peer().node()->is_switch())
      hosts[*host].push_back(index_of(port.peer().node().id()));
  }
  std::vector<HostBranch> branches;
  for (LeafGroup& group : leaf_groups(hosts, sweep.topology->node_count())) {
    HostBranch& branch = branches.emplace_back(HostBranch{.hosts = std::move(group.hosts)});
    for (const Leaf leaf : group.leaves)
      branch.switches.emplace_back(*sweep.topology, static_cast<NodeId>(leaf));
    sort_as_listed(branch.switches);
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
