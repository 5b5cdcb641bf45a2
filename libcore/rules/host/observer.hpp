#pragma once

#include "analysis/host/facts.hpp"
#include "check/track.hpp"

namespace rdmakit {

struct HostReach {
  bool is_whole = true;
  bool is_shared = false;  ///< As in HostMemory.
};

/// What a reading of a host shows of the places of earlier faults. It refers to the facts.
Observer host_observer(const HostFacts& facts, HostReach reach);

/// Gives faults the present names of their adapters.
void follow_renames(Faults& faults, const HostFacts& facts);

}  // namespace rdmakit
