#pragma once

#include <string_view>
#include <vector>

#include "report/report.hpp"
#include "rules/fabric/check.hpp"

namespace rdmakit {

constexpr std::string_view recable_metric_prefix = "ibfabric_recable";

std::vector<ColumnSpec> recable_columns();

/// What a technician must do to make the cabling as expected, by switch. The findings are not grouped.
Report recable_report(const FabricVerdict& verdict);

}  // namespace rdmakit
