#pragma once

#include <string>
#include <vector>

#include "analysis/finding.hpp"
#include "report/report.hpp"

namespace rdmakit {

struct FindingsContext {
  /// What was judged, and over what time: "Checked 1,800 cables for changes in the last 60 s."
  std::string scope;
  /// Starts the metric names: PREFIX_finding and PREFIX_findings.
  std::string metric_prefix;
  /// JSON members that come before "findings".
  NamedValues summary;
};

std::vector<ColumnSpec> finding_columns();
/// The report of every `check` command. `findings` are ranked, and must outlive the report.
Report findings_report(const std::vector<Finding>& findings, const FindingsContext& context);

}  // namespace rdmakit
