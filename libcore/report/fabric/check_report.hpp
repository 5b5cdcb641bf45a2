#pragma once

#include "analysis/fabric/check.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view fabric_check_prefix = "ibfabric_check";

std::vector<ColumnSpec> fabric_finding_columns();
/// The report refers to the sweep and to the findings.
Report fabric_check_report(const FabricCheck& check, const FabricFindings& findings, bool verbose = false,
                           std::string_view prefix = fabric_check_prefix);
/// Only the hostlist of the hosts that have a finding above info, for scontrol and clush.
Report troubled_hosts_report(const FabricCheck& check, FabricFindings findings);

}  // namespace rdmakit
