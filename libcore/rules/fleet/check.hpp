#pragma once

#include <span>

#include "base/warn.hpp"
#include "model/acknowledgement.hpp"
#include "rules/fleet/hosts_own.hpp"

namespace rdmakit {

/// In the order of the manual.
Rules fleet_rules();

/// The comparison of a fleet, which must outlive it, as must the plan.
class FleetVerdict {
 public:
  /// `plan` may be null. `warn` is told of the acknowledgements that are of no use.
  explicit FleetVerdict(const Fleet& fleet, const CablePlan* plan = nullptr,
                        std::span<const Acknowledgement> known = {}, const Warn& warn = {});

  const FleetFacts& facts() const { return facts_; }
  /// Worst first.
  const Findings& findings() const { return findings_; }

 private:
  FleetFacts facts_;
  ReportedRules reported_rules_;
  Findings findings_;
};

}  // namespace rdmakit
