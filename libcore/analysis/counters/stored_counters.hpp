#pragma once

#include "model/fabric/state.hpp"

namespace rdmakit {

// Counters that come from a history, and not straight from the fabric.

/// Adds to the sweep's fault counters what was cleared from them between two states, of which the later one
/// follows the sweep. A change that spans many sweeps then misses nothing that was recorded.
void restore_cleared(Sweep& sweep, const FabricState& earlier, const FabricState& later);

/// Whether it is older than the state by its counters as well as by its time. A clock that has stepped back
/// explains only the time.
bool is_backfill(const Sweep& sweep, const Sweep& remembered);

}  // namespace rdmakit
