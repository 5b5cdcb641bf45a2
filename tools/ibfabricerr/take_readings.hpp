#pragma once

#include "ibfabricerr/criteria.hpp"

// From the options to sweeps. These throw UsageError for options that do not go together.
namespace rdmakit::ibfabricerr {

/// --history stands in the place of the fabric, and of the other baselines.
void require_one_source(const SourceOptions& source);
/// The same, and at most one baseline.
void require_one_baseline(const SourceOptions& source);

/// From the history, the file or the fabric.
Sweep read_one_sweep(const SourceOptions& source, const ReadPlan& plan, const Output& output);
/// The same with its baseline. Unless some nodes `may_be_absent`, -i does not wait for a second sweep of a
/// selection that matches nothing.
Readings take_readings(const SourceOptions& source, const Criteria& criteria, Output& output,
                       bool may_be_absent = false);
/// A live sweep, which follows the timer's last if that is fresh and of this fabric. Nothing is stored.
/// A history that is stale or unreadable is passed over with a warning, unless it `must_be_usable`.
Readings take_readings_after_timer(const SourceOptions& source, const Criteria& criteria, Output& output,
                                   bool must_be_usable);

/// Where this host's own port is not active, it reads what directed routes can, and says so in a gap.
Sweep read_what_is_possible(Source& source, const ReadPlan& plan);

}  // namespace rdmakit::ibfabricerr
