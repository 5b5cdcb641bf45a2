#pragma once

#include "analysis/fabric/reset_plan.hpp"
#include "report/report.hpp"

namespace rdmakit {

std::vector<ColumnSpec> reset_columns();
/// The values that were cleared, or would be. `failed` are the ports where a Set went unconfirmed.
Report reset_report(const Fabric& fabric, const ResetPlan& plan, const std::vector<const FabricPort*>& failed,
                    bool dry_run);

}  // namespace rdmakit
