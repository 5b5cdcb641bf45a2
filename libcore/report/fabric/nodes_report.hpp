#pragma once

#include "model/fabric/sweep.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view nodes_metric_prefix = "ibfabric_nodes";

std::vector<ColumnSpec> nodes_columns();
/// Each node that has a selected port.
Report nodes_report(const Sweep& sweep);

}  // namespace rdmakit
