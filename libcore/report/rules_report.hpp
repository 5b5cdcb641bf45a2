#pragma once

#include <span>

#include "check/rule.hpp"
#include "report/report.hpp"

namespace rdmakit {

/// The rules whose name or kind matches the glob, in any letter case.
Rules rules_matching(const Rules& table, const std::string& glob);

std::vector<ColumnSpec> rule_columns();
/// What `explain` says of rules. Its metric is PREFIX_rule_info.
Report rules_report(const Rules& rules, const std::string& metric_prefix);

}  // namespace rdmakit
