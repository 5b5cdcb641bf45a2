#pragma once

#include "analysis/fabric/finding.hpp"
#include "report/worded_finding.hpp"

namespace rdmakit {

/// Gives findings their sentences and their hosts. `sweep` is the one that they were found in.
std::vector<WordedFinding> word_findings(const Sweep& sweep, const FabricFindings& findings);

/// Without advice, the rule's own stands.
struct Sentences {
  std::string evidence;
  std::string advice;
};

/// What each end counted, with the direction of the traffic that suffered.
std::string counters_evidence(const FabricFinding& finding);
/// Nothing for the findings of other families.
std::optional<Sentences> word_counter_finding(const FabricFinding& finding,
                                              const std::vector<std::string>& hosts);
std::optional<Sentences> word_cabling_finding(const Sweep& sweep, const FabricFinding& finding,
                                              const std::vector<std::string>& hosts);

}  // namespace rdmakit
