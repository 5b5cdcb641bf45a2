#pragma once

#include "report/report.hpp"
#include "rules/fleet/check.hpp"

namespace rdmakit {

constexpr const char* fleet_prefix = "rdma_fleet";

std::vector<ColumnSpec> fleet_finding_columns();
/// These refer to the verdict.
Report compare_report(const FleetVerdict& verdict, bool verbose);
/// The same, but its prose is only the hostlist of the hosts to drain.
Report odd_hosts_report(const FleetVerdict& verdict);

}  // namespace rdmakit
