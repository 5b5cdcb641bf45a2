#pragma once

#include <unordered_map>
#include <vector>

#include "model/fabric/fabric.hpp"

namespace rdmakit {

struct PortHistory {
  /// When its error counters were last read, if not at the fabric's time.
  std::optional<WallTime> read_time;
  /// What its counters held before others cleared them. A total is this plus the counter.
  std::vector<std::pair<PortCounter, uint64_t>> carried;
};

/// What earlier sweeps saw: a baseline, or what --state keeps.
struct FabricHistory {
  static constexpr std::string_view state_kind = "ibfabricerr";
  static constexpr unsigned state_version = 1;

  Fabric last;  ///< The latest reading of each counter.
  std::unordered_map<const FabricPort*, PortHistory> ports;

  std::optional<WallTime> read_time(const FabricPort& port) const {
    const auto found = ports.find(&port);
    return found != ports.end() && found->second.read_time ? found->second.read_time : last.time;
  }
};

}  // namespace rdmakit
