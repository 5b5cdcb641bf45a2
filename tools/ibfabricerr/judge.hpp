#pragma once

#include "analysis/fabric/check.hpp"
#include "base/warn.hpp"
#include "ibfabricerr/commands.hpp"
#include "model/acknowledgement.hpp"
#include "model/fabric/cable_plan.hpp"
#include "store/history/history.hpp"

namespace rdmakit::ibfabricerr {

/// The options of `check` and `record`, with their files read, so that a mistake shows before any sweep.
class Judge {
 public:
  Judge(const Settings& settings, bool is_live, const Output& output);

  const Plan& plan() const { return plan_; }
  const Thresholds& thresholds() const { return thresholds_; }

  struct Verdict {
    FabricCheck check;
    FabricFindings findings;
    std::shared_ptr<const PlannedCabling> planned;
  };
  /// The sweep's place in a history.
  struct Recorded {
    const History& history;
    History::Entry entry;
  };
  /// The verdict refers to this judge and to the sweeps.
  Verdict judge(const Sweep& sweep, const std::optional<Sweep>& baseline,
                const Recorded* recorded = nullptr) const;
  /// The same before findings with one cause are joined.
  Verdict apply(const Sweep& sweep, const std::optional<Sweep>& baseline,
                const Recorded* recorded = nullptr) const;

 private:
  const Settings& settings_;
  Warn warn_;
  std::vector<Acknowledgement> known_faults_;
  Plan plan_;
  Thresholds thresholds_;
  std::optional<Sweep> expected_;
  CablePlan cable_plan_;
};

}  // namespace rdmakit::ibfabricerr
