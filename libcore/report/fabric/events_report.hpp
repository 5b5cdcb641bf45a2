#pragma once

#include "model/fabric/event.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr std::string_view events_metric_prefix = "ibfabric_events";

/// Hands over events in their order. There may be more than fit in memory.
using EventStream = std::function<void(const std::function<void(Event&)>&)>;

std::vector<ColumnSpec> event_columns();
/// `scope` says which sweeps were looked at. Unless `verbose`, the prose joins a cable's errors in successive
/// sweeps, and the hosts that went down or came back together.
Report events_report(const EventStream& events, std::string scope, bool verbose);

}  // namespace rdmakit
