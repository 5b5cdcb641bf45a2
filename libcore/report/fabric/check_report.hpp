#pragma once

#include "analysis/fabric/check.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view fabric_check_prefix = "ibfabric_check";

Report fabric_check_report(const FabricCheck& check, const std::vector<Finding>& findings);

}  // namespace rdmakit
