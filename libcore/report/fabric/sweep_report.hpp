#pragma once

#include "model/fabric/settings.hpp"
#include "model/fabric/sweep.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> sweep_columns();
/// Thresholds decide only what the table's ERRORS column lists; no format loses a counter to them.
/// The report has no JSON of its own, since that is a snapshot.
Report sweep_report(const Sweep& sweep, const Thresholds& thresholds);

}  // namespace rdmakit
