#pragma once

#include <string>
#include <vector>

#include "model/fault.hpp"
#include "report/report.hpp"

namespace rdmakit {

struct FaultsContext {
  std::string scope;  ///< As of when: "The last sweep is from ...".
  std::string metric_prefix;
  bool with_closed = false;
  bool verbose = false;
};

std::vector<ColumnSpec> fault_columns();
/// The report of every `faults` command. It refers to the faults.
Report faults_report(const Faults& faults, const FaultsContext& context);

/// The same for those that have just been closed by hand.
Report closing_report(const Faults& closed, std::string metric_prefix);
/// For a state file that no check of this release has written yet.
Problem no_faults_kept(const std::string& path);

/// One for each fault, but unless `verbose` only one for a host's links that are down.
void write_fault_paragraphs(Page& page, const std::vector<const Fault*>& faults, bool verbose);

/// What has become of it since it began, as sentences that start with a space.
std::string progress_sentences(const FaultPart& part);

}  // namespace rdmakit
