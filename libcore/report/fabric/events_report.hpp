#pragma once

#include "model/fabric/event.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view events_metric_prefix = "ibfabric_events";

std::vector<ColumnSpec> event_columns();
/// `scope` says which sweeps were looked at. Unless `verbose`, the prose joins a cable's errors in successive
/// sweeps.
Report events_report(const std::vector<Event>& events, std::string scope, bool verbose);

}  // namespace rdmakit
