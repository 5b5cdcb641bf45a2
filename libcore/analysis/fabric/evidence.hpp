#pragma once

#include <memory>
#include <optional>

#include "model/fabric/event.hpp"
#include "model/fabric/settings.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

struct PlannedCabling;

/// All that a check of a fabric goes by.
struct FabricEvidence {
  const Sweep& sweep;
  /// Counters are judged by their change since this. Without it, their totals are.
  const Sweep* baseline = nullptr;
  /// The cabling that there should be; the baseline's if null.
  const Sweep* expected = nullptr;
  Thresholds thresholds;
  /// These give no finding, but still serve as evidence for others.
  CounterSet suppressed;
  bool all_routes = false;      ///< Detours and balance are judged too, and not only whether routes arrive.
  bool wants_physical = false;  ///< The user asked for the physical layer, so its absence is worth a word.
  std::shared_ptr<const PlannedCabling> plan;  ///< If that is where `expected` comes from.
  std::optional<Past> past;                    ///< If the sweep is in a history.

  const Sweep* expected_cabling() const { return expected != nullptr ? expected : baseline; }
};

}  // namespace rdmakit
