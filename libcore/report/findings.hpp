#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"
#include "report/worded_finding.hpp"

namespace rdmakit {

struct FindingsContext {
  /// What was judged, and over what time: "Checked 1,800 cables for changes in the last 60 s."
  std::string scope;
  /// Starts the metric names: PREFIX_finding and PREFIX_findings.
  std::string metric_prefix;
  /// JSON members that come before "findings".
  NamedValues summary;
  bool verbose = false;
  FieldTable<const WordedFinding*> more_fields;
};

std::vector<ColumnSpec> finding_columns();
/// The report of every `check` command. `ranked` is worst first.
Report findings_report(std::vector<WordedFinding> ranked, const FindingsContext& context);

/// The hosts that have a finding above info, as a hostlist.
std::string troubled_hosts(const std::vector<WordedFinding>& findings);

}  // namespace rdmakit
