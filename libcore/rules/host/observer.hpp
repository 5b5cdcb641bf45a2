#pragma once

#include "analysis/host/facts.hpp"
#include "check/track.hpp"

namespace rdmakit {

/// What a reading of a host shows of the places of earlier faults. It refers to the facts.
Observer host_observer(const HostFacts& facts, bool is_whole);

/// Gives faults the present names of their adapters.
void follow_renames(Faults& faults, const HostFacts& facts);

}  // namespace rdmakit
