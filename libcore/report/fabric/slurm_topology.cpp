#include "report/fabric/slurm_topology.hpp"

#include <set>

#include "analysis/shape/host_tree.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/port_names.hpp"
#include "model/fabric/tiers.hpp"

namespace rdmakit {
namespace {

/// Any host can name a switch, and nothing in that name may mean something to Slurm.
std::string slurm_name_of(NodeRef node) {
  constexpr size_t longest = 48;
  std::string name = short_name_of(*node).substr(0, longest);
  std::ranges::replace_if(
      name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-'; }, '_');
  // Slurm would take the digits at the end of a GUID for a number, and they are too many for it.
  return has_factory_name(*node) || name.empty() ? fmt::format("switch-{:016x}h", node->guid) : name;
}

std::string unused_name(const HostBranch& branch, std::set<std::string>& used) {
  const std::string base = branch.switches.empty() ? "fabric" : slurm_name_of(branch.switches[0]);
  std::string name = base;
  for (size_t number = used.size(); !used.insert(to_lower(name)).second; ++number)
    name = fmt::format("{}_{}", base, number);
  return name;
}

}  // namespace

void write_slurm_topology(Sink& sink, const Sweep& sweep) {
  const auto tree = host_tree(sweep);
  if (tree.empty())
    throw UsageError("no adapter on a switch has a host's name, so there is nothing to tell Slurm");
  sink.write("# Written by 'ibfabricerr topology --format slurm', for TopologyPlugin=topology/tree.\n");
  const auto nameless = std::ranges::count_if(listed_ports(sweep), [](PortRef port) {
    return port.peer() && leads_to_a_host(port.peer()) && !certain_host_of(*port.node());
  });
  if (nameless > 0)
    sink.write(fmt::format("# Left out for want of a host's name: {}.\n",
                           counted(static_cast<uint64_t>(nameless), "adapter")));
  if (std::ranges::any_of(sweep.gaps, [](const Gap& gap) { return !gap.elsewhere; }))
    sink.write("# A part of the fabric was not read, so hosts may be missing.\n");
  std::vector<std::string> names;
  std::set<std::string> used;
  for (const HostBranch& branch : tree) {
    names.push_back(unused_name(branch, used));
    std::vector<std::string> members;
    for (const NodeRef node : branch.switches) members.push_back(slurm_name_of(node));
    if (members.size() > 1) sink.write(fmt::format("# This stands for {}.\n", fold_hostlist(members)));
    std::vector<std::string> children;
    for (const size_t child : branch.children) children.push_back(names[child]);
    sink.write(fmt::format("SwitchName={} {}={}\n", names.back(), children.empty() ? "Nodes" : "Switches",
                           fold_hostlist(children.empty() ? branch.hosts : children)));
  }
}

}  // namespace rdmakit
