#include <memory>

#include "cli/fabric/sources.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/take_readings.hpp"
#include "model/fabric/folding.hpp"
#include "report/fabric/links_report.hpp"
#include "report/fabric/nodes_report.hpp"
#include "report/fabric/phy_report.hpp"
#include "report/fabric/topology_report.hpp"

namespace rdmakit::ibfabricerr {

// The commands that list one sweep and judge nothing.
namespace {

/// Gives the command its options, and has it publish the report of one sweep.
Command listing(Command command, VendorData vendor, Report (*report)(const Sweep&, bool verbose)) {
  const auto source = std::make_shared<SourceOptions>();
  command.options = source->one_sweep_options();
  command.run = [source, vendor, report](Output& output) {
    ReadPlan plan = plan_for(source->fabric, Data::cabling, output);
    plan.vendor = vendor;
    if (vendor == VendorData::nodes) plan.ports.with_far_ends = false;
    Sweep sweep = read_one_sweep(*source, plan, output);
    require_a_match(sweep);
    // Each plane has a signal of its own, and each chip a temperature.
    if (vendor == VendorData::none) sweep = folded(std::move(sweep));
    output.publish(report(sweep, output.options().table.verbose));
  };
  return command;
}

}  // namespace

Command links_command() {
  return listing(
      {"links", "Every cable once, with both ends, width and speed", {}, "ibfabric_links", links_columns},
      VendorData::none, [](const Sweep& sweep, bool) { return links_report(sweep); });
}

Command topology_command() {
  return listing({"topology",
                  "Tiers, hosts on each leaf and oversubscription; also for Slurm and Graphviz",
                  {},
                  std::string(topology_metric_prefix),
                  topology_columns,
                  {},
                  {{"dot", Format::dot}, {"slurm", Format::slurm}}},
                 VendorData::none, topology_report);
}

Command phy_command() {
  return listing({"phy",
                  "Bit error rates, modules and light of NVIDIA's ports",
                  {},
                  std::string(phy_metric_prefix),
                  phy_columns},
                 VendorData::nodes_and_ports, [](const Sweep& sweep, bool) { return phy_report(sweep); });
}

Command nodes_command() {
  return listing({"nodes",
                  "Model, firmware, uptime, heat and fans of NVIDIA's nodes",
                  {},
                  std::string(nodes_metric_prefix),
                  nodes_columns},
                 VendorData::nodes, [](const Sweep& sweep, bool) { return nodes_report(sweep); });
}

}  // namespace rdmakit::ibfabricerr
