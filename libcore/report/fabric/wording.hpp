#pragma once

#include "report/fabric/naming.hpp"
#include "report/worded_finding.hpp"

namespace rdmakit {

/// Gives findings their sentences and their hosts. `check` is the one that found them.
std::vector<WordedFinding> word_findings(const FabricCheck& check, const FabricFindings& findings,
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
std::optional<Sentences> word_bring_up_finding(const FabricFinding& finding,
                                               const std::vector<std::string>& hosts,
                                               const PanelNames& names);
/// "Move the cable in leaf3 1/4/1 to 1/4/2."
std::string moves_text(const std::vector<PlugMove>& moves, const PanelNames& names);
/// What add_cable_details() has measured, as sentences that start with a space.
std::string cable_details_text(const FabricFinding& finding);
std::string serials_text(const FabricFinding& finding);

uint64_t whole_measure(const FabricFinding& finding, std::string_view name);
/// "4.5%", "62% or more".
std::string share_text(const Measurement<FabricEnd>& share);
/// "mgmt1 mlx5_0 (LID 1, priority 5)".
std::string manager_text(const SubnetManager& manager);

}  // namespace rdmakit
