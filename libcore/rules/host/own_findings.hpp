#pragma once

#include <vector>

#include "check/finding.hpp"
#include "model/fleet/fleet.hpp"
#include "model/host/baseline.hpp"

namespace rdmakit {

/// What a check has kept from earlier ones.
struct HostPast {
  const FaultBook& book;
  const HostBaseline& now;
  std::optional<Seconds> period;  ///< Since the last check.
};

/// A check's findings in words, for a snapshot. With a past, the faults and the losses that have ended lately
/// follow.
std::vector<OwnFinding> own_findings(const Findings& findings, const HostPast* past);

}  // namespace rdmakit
