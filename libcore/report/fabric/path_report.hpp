#pragma once

#include "analysis/routes/path_traces.hpp"
#include "report/report.hpp"
#include "rules/fabric/check.hpp"

namespace rdmakit {

constexpr std::string_view path_metric_prefix = "ibfabric_path";

std::vector<ColumnSpec> path_columns();
/// `verdict` is that on the paths' cables.
Report path_report(const FabricVerdict& verdict, const std::vector<TracedPath>& paths, bool verbose);

}  // namespace rdmakit
