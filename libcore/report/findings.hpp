#pragma once

#include <string>
#include <vector>

#include "report/finding_row.hpp"
#include "report/report.hpp"

namespace rdmakit {

struct FindingsContext {
  /// What was judged, and over what time: "Checked 1,800 cables for changes in the last 60 s."
  std::string scope;
  /// Starts the metric names: PREFIX_finding and PREFIX_findings.
  std::string metric_prefix;
  /// JSON members that come before "findings".
  NamedValues summary;
  bool verbose = false;
  /// If all findings are about one host.
  std::string host;
  FieldTable<const FindingRow*> more_fields;
  /// If the check has a memory: the faults that concern it.
  std::optional<std::vector<const Fault*>> faults;
  /// Optional: writes the prose in the place of the paragraphs.
  std::function<void(Page&, const FindingRows&)> prose;
};

// Fields that appear by themselves only where they can be known.
In shown_if(bool is_known);
Field<const FindingRow*> since_field(bool is_known);
FieldTable<const FindingRow*> fault_reference_fields(bool is_known);

std::vector<ColumnSpec> finding_columns();
std::vector<ColumnSpec> finding_columns_with(const FieldTable<const FindingRow*>& more_fields);
/// What --print-hosts prints: one hostlist, or nothing at all.
std::function<void(Page&)> hostlist_prose(std::vector<std::string> hosts);
/// The report of every `check` command. `ranked` is worst first, and must outlive it.
Report findings_report(const Findings& ranked, const FindingsContext& context);

}  // namespace rdmakit
