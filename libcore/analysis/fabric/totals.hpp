#pragma once

#include "model/fabric/history.hpp"

namespace rdmakit {

/// A port that no sweep has seen for this long is forgotten.
constexpr std::chrono::hours history_retention{90 * 24};

/// The history after one more sweep. Ports and counters that the sweep missed keep their last reading,
/// and what a counter held before it was cleared is carried.
FabricHistory advance_history(const FabricHistory& before, const Fabric& sweep);

/// Turns the sweep's counters into totals that never fall. `history` has already been advanced by it.
void apply_totals(Fabric& sweep, const FabricHistory& history);

}  // namespace rdmakit
