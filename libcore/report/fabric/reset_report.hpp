#pragma once

#include "model/fabric/reset_plan.hpp"
#include "model/fabric/sweep.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> reset_columns();
/// The values that were cleared, or would be. `failed` are the ports where a Set went unconfirmed.
Report reset_report(const Sweep& sweep, const ResetPlan& plan, const Selection& failed, bool dry_run);

}  // namespace rdmakit
