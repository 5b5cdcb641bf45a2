#pragma once

#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// What --state keeps of earlier sweeps.
struct FabricState {
  /// The latest reading of each counter. A port that missed the last sweep has its own, earlier time.
  Sweep last;
  /// By port id: what its counters held before others cleared them. A total is this plus the counter.
  std::unordered_map<PortId, PortSample> carried;
  /// By port id: the serial number of the module that it last had. Only a history keeps these.
  std::unordered_map<PortId, std::string> serials;
};

}  // namespace rdmakit
