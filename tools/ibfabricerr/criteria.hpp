#pragma once

#include <optional>
#include <vector>

#include "ibfabricerr/options.hpp"
#include "ibfabricerr/readings.hpp"
#include "ibfabricerr/setbacks.hpp"
#include "model/cable_plan.hpp"

namespace rdmakit::ibfabricerr {

/// The one place that turns options and readings into the evidence of a check. It reads the options' files
/// at once, so that a mistake in one shows before any sweep.
class Criteria {
 public:
  /// With `setbacks`, it does without a file that cannot be used, and notes the error there.
  Criteria(CriteriaOptions options, const FabricOptions& fabric, bool is_live, const Output& output,
           Setbacks* setbacks = nullptr);

  const Warn warn;
  std::vector<Acknowledgement> known_faults;
  /// What must be read.
  ReadPlan plan;
  Thresholds thresholds;

  /// The same without the selection. A history's faults are those of the whole fabric.
  ReadPlan whole_plan() const;

  // The results refer to this object and to the readings.

  FabricEvidence evidence_from(const Readings& readings) const;
  FabricVerdict check(const Readings& readings) const;

 private:
  template <class Work>
  bool attempt(const Work& work) const;
  void read_expected();
  void add_expected(FabricEvidence& evidence, bool is_whole) const;

  CriteriaOptions options_;
  Setbacks* setbacks_;
  std::optional<Sweep> expected_;
  std::optional<Sweep> selected_expected_;  ///< If there is a selection.
  CablePlan cable_plan_;
  bool lacks_acknowledgements_ = false;
  bool lacks_criteria_ = false;
};

}  // namespace rdmakit::ibfabricerr
