#include "report/fleet/fleet_topology.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "report/slurm_tree.hpp"

namespace rdmakit {

void write_fleet_topology(Sink& sink, const FleetFacts& facts) {
  const HeardCabling& cabling = facts.cabling;
  if (cabling.leaves.empty())
    throw UsageError(
        "no host has heard a switch, so there is nothing to tell Slurm; take the snapshots with --lldp");
  std::vector<SlurmBranch> tree;
  for (LeafGroup& group : leaf_groups(cabling.leaves_of_hosts, cabling.leaves.size())) {
    SlurmBranch& branch = tree.emplace_back(SlurmBranch{.hosts = std::move(group.hosts)});
    for (const Leaf leaf : group.leaves) {
      const Neighbour& heard = *cabling.leaves[leaf];
      const std::string name(without_domain(heard.name));
      branch.switches.push_back(name.empty() ? "switch-" + heard.chassis : name);
    }
    std::ranges::sort(branch.switches, natural_less);
  }
  std::ranges::sort(tree, natural_less, [](const SlurmBranch& branch) { return branch.switches[0]; });
  if (tree.size() > 1) {
    std::vector<size_t> children(tree.size());
    std::iota(children.begin(), children.end(), 0);
    tree.push_back({.children = std::move(children)});
  }
  std::vector<std::string> unplaced = facts.fleet.silent;
  std::erase_if(unplaced, [](const std::string& name) { return !is_host_name(without_domain(name)); });
  for (const FleetHost& host : facts.fleet.hosts) {
    if (!cabling.leaves_of_hosts.contains(std::string(host.short_name())))
      unplaced.emplace_back(host.short_name());
  }
  sink.write("# Written by 'rdmastat compare --format slurm', for TopologyPlugin=topology/tree.\n");
  sink.write("# Hosts cannot see the switches above their leaves.\n");
  if (!unplaced.empty())
    sink.write(fmt::format("# Left out, since no switch of theirs is known: {}.\n", fold_hostlist(unplaced)));
  if (!facts.fleet.problems.empty()) sink.write("# Not every snapshot was whole, so hosts may be missing.\n");
  write_slurm_tree(sink, tree);
}

}  // namespace rdmakit
