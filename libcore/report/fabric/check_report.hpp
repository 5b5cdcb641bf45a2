#pragma once

#include "report/report.hpp"
#include "rules/fabric/check.hpp"

namespace rdmakit {

constexpr std::string_view fabric_check_prefix = "ibfabric_check";

std::vector<ColumnSpec> fabric_finding_columns();
/// The report refers to the verdict.
Report fabric_check_report(const FabricVerdict& verdict, bool verbose = false,
                           std::string_view prefix = fabric_check_prefix);
/// Only the hostlist of the hosts that the findings would drain, for scontrol and clush.
Report troubled_hosts_report(const FabricVerdict& verdict);

}  // namespace rdmakit
