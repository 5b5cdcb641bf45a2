#pragma once

#include "model/fabric/sweep.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view topology_metric_prefix = "ibfabric_topology";

std::vector<ColumnSpec> topology_columns();
/// The switches that have a selected port, by tier. Unless it is verbose, its prose sums up each tier.
Report topology_report(const Sweep& sweep, bool verbose);

}  // namespace rdmakit
