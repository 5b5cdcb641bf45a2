#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/metric_writer.hpp"
#include "report/finding_row.hpp"

namespace rdmakit {

/// PREFIX_finding and PREFIX_findings. An open fault has one series that is not secondary, and its labels
/// stay the same until the fault ends or gets worse. A finding whose fault is not open is info.
void write_finding_metrics(MetricWriter& metrics, const FindingRows& findings,
                           const std::vector<const Fault*>& faults, const std::string& prefix);

/// The series of the open faults alone, for a run that fails before it has findings.
std::function<void(MetricWriter&)> lasting_metrics(Faults faults, std::string_view prefix);

}  // namespace rdmakit
