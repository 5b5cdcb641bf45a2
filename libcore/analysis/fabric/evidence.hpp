#pragma once

#include <memory>
#include <optional>

#include "model/fabric/event.hpp"
#include "model/fabric/settings.hpp"
#include "model/fabric/sweep.hpp"
#include "model/problem.hpp"

namespace rdmakit {

struct PlannedCabling;

/// What the operator says that each host must have.
struct HostDemands {
  std::optional<unsigned> ports;
  std::optional<double> gbps;
};

/// All that a check of a fabric goes by. FoldedEvidence::in_place_of() lists its members too.
struct FabricEvidence {
  const Sweep& sweep;
  /// Counters are judged by their change since this. Without it, their totals are.
  const Sweep* baseline = nullptr;
  /// The cabling that there should be; what there was if null.
  const Sweep* expected = nullptr;
  Thresholds thresholds;
  /// These give no finding, but still serve as evidence for others.
  CounterSet suppressed;
  bool all_routes = false;      ///< Detours and balance are judged too, and not only whether routes arrive.
  bool wants_physical = false;  ///< The user asked for the physical layer, so its absence is worth a word.
  std::shared_ptr<const PlannedCabling> plan;  ///< If that is where `expected` comes from.
  std::optional<Past> past;                    ///< If the sweep is in a history.
  /// The baseline's cabling as it was before the faults that are still open, if that differs.
  const Sweep* remembered = nullptr;
  /// A file of the operator's could not be read, so a finding may be missing for that reason alone.
  bool lacks_criteria = false;
  std::string found_history;  ///< The path of the history that holds the baseline, if nobody asked for it.
  Problems problems;          ///< What else makes the check incomplete.
  std::string expected_from;  ///< The files that `expected` was read from.
  HostDemands each_host;

  const Sweep* former_cabling() const { return remembered != nullptr ? remembered : baseline; }
  const Sweep* expected_cabling() const { return expected != nullptr ? expected : former_cabling(); }
};

}  // namespace rdmakit
