#pragma once

#include "analysis/fabric/check.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view jobs_metric_prefix = "ibfabric_recable";

std::vector<ColumnSpec> jobs_columns();
/// What a technician must do to make the cabling as expected, by switch.
Report jobs_report(const FabricCheck& check, const FabricFindings& findings);

}  // namespace rdmakit
