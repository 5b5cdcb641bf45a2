#pragma once

#include <memory>
#include <optional>

#include "ibfabricerr/kept_state.hpp"
#include "model/fabric/event.hpp"
#include "store/history/history.hpp"

namespace rdmakit::ibfabricerr {

// From the options to sweeps. These throw UsageError for options that do not go together.

/// The sweep that a command judges, and what it is compared with.
struct Readings {
  std::unique_ptr<History> history;  ///< If the sweep is in one.
  /// Save it once the findings are out, so that a crash repeats them and does not lose them.
  std::unique_ptr<KeptState> state;
  Sweep sweep;
  std::optional<Sweep> baseline;
  std::optional<Past> past;

  /// Gives it the past of the history's sweep. The baseline must be set.
  void look_back_from(const History::Entry& entry);
};

/// --history stands in the place of the fabric, and of the other baselines.
void require_one_source(const SourceOptions& source);
/// The same, and at most one baseline.
void require_one_baseline(const SourceOptions& source);

/// From the history, the file or the fabric.
Sweep read_one_sweep(const SourceOptions& source, const ReadPlan& plan, const Output& output);
/// The same with its baseline. Unless some nodes `may_be_absent`, -i does not wait for a second sweep of a
/// selection that matches nothing.
Readings take_readings(const SourceOptions& source, const ReadPlan& plan, const Output& output,
                       bool may_be_absent = false);

/// Where this host's own port is not active, it reads what directed routes can, and says so in a gap.
Sweep read_what_is_possible(Source& source, const ReadPlan& plan);

}  // namespace rdmakit::ibfabricerr
