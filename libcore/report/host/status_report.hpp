#pragma once

#include "model/completion_status.hpp"
#include "report/report.hpp"

namespace rdmakit {

using Statuses = std::vector<const CompletionStatus*>;

/// By number, or by a name or glob with or without its IBV_WC_.
Statuses statuses_matching(std::string_view query);
std::vector<ColumnSpec> status_columns();
Report statuses_report(const Statuses& statuses);

}  // namespace rdmakit
