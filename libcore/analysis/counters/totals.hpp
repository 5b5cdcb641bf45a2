#pragma once

#include "model/fabric/state.hpp"

namespace rdmakit {

/// A port that no sweep has seen for this long is forgotten.
constexpr std::chrono::hours state_retention{90 * 24};

/// Both are counts, so their sum fits. It stays a count too.
uint64_t sum_of_counts(uint64_t a, uint64_t b);

/// The state after one more sweep. Ports and counters that the sweep missed keep their last reading,
/// and what a counter held before it was cleared is carried.
FabricState advance_state(const FabricState& before, const Sweep& sweep);

/// Turns the sweep's counters into totals that never fall. `state` has already been advanced by it.
void apply_totals(Sweep& sweep, const FabricState& state);

}  // namespace rdmakit
