#pragma once

#include "model/fabric/sweep.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view phy_metric_prefix = "ibfabric_phy";

std::vector<ColumnSpec> phy_columns();
/// The physical layer of each selected port that has a link or a module.
Report phy_report(const Sweep& sweep);

}  // namespace rdmakit
