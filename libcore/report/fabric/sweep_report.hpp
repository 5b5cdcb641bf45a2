#pragma once

#include "report/report.hpp"
#include "snapshot/fabric/fabric.hpp"
#include "snapshot/fabric/settings.hpp"

namespace rdmakit {

std::vector<ColumnSpec> sweep_columns();
/// Thresholds decide only what the table's ERRORS column lists; no format loses a counter to them.
Report sweep_report(const Fabric& fabric, const Thresholds& thresholds);

}  // namespace rdmakit
