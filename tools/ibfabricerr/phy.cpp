#include "cli/fabric/sources.hpp"
#include "ibfabricerr/past.hpp"
#include "report/fabric/nodes_report.hpp"
#include "report/fabric/phy_report.hpp"

namespace rdmakit::ibfabricerr {
namespace {

Sweep read_vendor_data(VendorData wanted, const Settings& settings, const Output& output) {
  Plan plan = plan_for(settings.fabric, Data::cabling, output);
  plan.vendor = wanted;
  plan.ports.with_far_ends = wanted == VendorData::nodes_and_ports;
  Sweep sweep = read_one_sweep(settings, plan, output);
  require_a_match(sweep);
  return sweep;
}

}  // namespace

void phy(const Settings& settings, Output& output) {
  output.publish(phy_report(read_vendor_data(VendorData::nodes_and_ports, settings, output)));
}

void nodes(const Settings& settings, Output& output) {
  output.publish(nodes_report(read_vendor_data(VendorData::nodes, settings, output)));
}

}  // namespace rdmakit::ibfabricerr
