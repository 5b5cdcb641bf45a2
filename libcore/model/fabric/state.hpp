#pragma once

#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// What --state keeps of earlier sweeps.
struct FabricState {
  /// The latest reading of each counter. A port that missed the last sweep has its own, earlier time.
  /// Its physical layer has each port's last serial number and bit errors. Only a history keeps those.
  Sweep last;
  /// By port id: what its counters held before others cleared them. A total is this plus the counter.
  std::unordered_map<PortId, PortSample> carried;
};

}  // namespace rdmakit
