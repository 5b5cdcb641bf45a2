#pragma once

#include "analysis/fabric/check.hpp"
#include "analysis/fabric/path_traces.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view path_metric_prefix = "ibfabric_path";

std::vector<ColumnSpec> path_columns();
/// `findings` are those of the check of the paths' cables, worst first.
Report path_report(const FabricCheck& check, const std::vector<TracedPath>& paths,
                   const FabricFindings& findings, bool verbose);

}  // namespace rdmakit
