#pragma once

#include <optional>
#include <vector>

#include "ibfabricerr/readings.hpp"
#include "model/fabric/cable_plan.hpp"
#include "rules/fabric/check.hpp"

namespace rdmakit::ibfabricerr {

/// The one place that turns options and readings into the evidence of a check. It reads the options' files
/// at once, so that a mistake in one shows before any sweep.
class Criteria {
 public:
  Criteria(const CriteriaOptions& options, const FabricOptions& fabric, bool is_live, const Output& output);

  const Warn warn;
  const std::vector<Acknowledgement> known_faults;
  /// What must be read.
  const ReadPlan plan;
  const Thresholds thresholds;

  /// It refers to this object and to the readings.
  FabricEvidence evidence_from(const Readings& readings) const;
  FabricVerdict check(const Readings& readings) const {
    return check_fabric(evidence_from(readings), known_faults, warn);
  }

 private:
  const CriteriaOptions& options_;
  std::optional<Sweep> expected_;
  CablePlan cable_plan_;
};

}  // namespace rdmakit::ibfabricerr
