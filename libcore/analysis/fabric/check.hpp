#pragma once

#include "analysis/fabric/finding.hpp"
#include "model/fabric/settings.hpp"

namespace rdmakit {

struct PlannedCabling;

struct FabricCheck {
  const Sweep& sweep;
  /// Counters are judged by their change since this. Without it, their totals are.
  const Sweep* baseline = nullptr;
  /// The cabling that there should be; the baseline's if null.
  const Sweep* expected = nullptr;
  Thresholds thresholds;
  /// These give no finding, but still serve as evidence for others.
  CounterSet suppressed;
  bool all_routes = false;      ///< Detours and balance are judged too, and not only whether routes arrive.
  bool knows_past = false;      ///< The sweep is in a history.
  bool wants_physical = false;  ///< The user asked for the physical layer, so its absence is worth a word.
  const PlannedCabling* plan = nullptr;  ///< If that is where `expected` comes from.

  const Sweep* expected_cabling() const { return expected != nullptr ? expected : baseline; }
};

/// What each rule finds by itself, in no order. The findings point into the check's sweeps.
FabricFindings apply_rules(const FabricCheck& check);

/// Joins findings that have one cause, and ranks them worst first. Nothing is dropped: a finding that is
/// joined to another leaves its measurements there, and its place among the members.
FabricFindings group_by_cause(FabricFindings findings);

/// Gives each finding the share of the job's ordered pairs whose static route crosses one of its places.
void add_exposure(FabricFindings& findings, const Sweep& sweep);

/// Gives each finding about a cable what a technician needs: the serial numbers at its ends, and why its link
/// last went down.
void add_cable_details(FabricFindings& findings, const Sweep& sweep);

inline FabricFindings check_fabric(const FabricCheck& check) {
  return group_by_cause(apply_rules(check));
}

}  // namespace rdmakit
