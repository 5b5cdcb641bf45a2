#pragma once

#include "model/fabric/fabric.hpp"
#include "model/fabric/settings.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> sweep_columns();
/// Thresholds decide only what the table's ERRORS column lists; no format loses a counter to them.
Report sweep_report(const Fabric& fabric, const Thresholds& thresholds);

}  // namespace rdmakit
