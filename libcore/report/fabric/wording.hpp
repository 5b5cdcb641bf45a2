#pragma once

#include "analysis/fabric/finding.hpp"
#include "report/worded_finding.hpp"

namespace rdmakit {

/// Gives findings their sentences and their hosts. `sweep` is the one that they were found in.
std::vector<WordedFinding> word_findings(const Sweep& sweep, const FabricFindings& findings,
                                         Detail detail = Detail::full);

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
std::optional<Sentences> word_manager_finding(const FabricFinding& finding);
std::optional<Sentences> word_traffic_finding(const FabricFinding& finding);
std::optional<Sentences> word_physical_finding(const Sweep& sweep, const FabricFinding& finding);
/// What add_cable_details() has measured, as sentences that start with a space.
std::string cable_details_text(const FabricFinding& finding);
std::string serials_text(const FabricFinding& finding);

uint64_t whole_measure(const FabricFinding& finding, std::string_view name);
/// "4.5%", "62% or more".
std::string share_text(const Measurement<FabricEnd>& share);
/// "mgmt1 mlx5_0 (LID 1, priority 5)".
std::string manager_text(const SubnetManager& manager);

}  // namespace rdmakit
