#include "report/fabric/slurm_topology.hpp"

#include <algorithm>

#include "analysis/shape/host_tree.hpp"
#include "analysis/shape/job_subnets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/port_names.hpp"
#include "model/fabric/subnets.hpp"
#include "model/fabric/tiers.hpp"
#include "report/slurm_tree.hpp"

namespace rdmakit {
namespace {

std::string slurm_name_of(NodeRef node) {
  const std::string name = short_name_of(*node);
  // Slurm would take the digits at the end of a GUID for a number, and they are too many for it.
  return has_factory_name(*node) || name.empty() ? fmt::format("switch-{:016x}h", node->guid) : name;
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
  const std::set<std::string> for_jobs = job_subnets(*sweep.topology);
  for (const std::string& subnet : subnets_of(*sweep.topology)) {
    if (!for_jobs.contains(subnet))
      sink.write(fmt::format("# Left out as a storage fabric: the subnet {}.\n", printable(subnet)));
  }
  std::vector<SlurmBranch> named;
  for (const HostBranch& branch : tree) {
    named.push_back({{}, branch.hosts, branch.children});
    std::ranges::transform(branch.switches, std::back_inserter(named.back().switches), slurm_name_of);
  }
  write_slurm_tree(sink, named);
}

}  // namespace rdmakit
