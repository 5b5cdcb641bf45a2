#pragma once

#include "cli/typed_values.hpp"
#include "ibfabricerr/commands.hpp"
#include "store/history/history.hpp"

// From --history and the times on the command line to stored sweeps. These throw UsageError.
namespace rdmakit::ibfabricerr {

/// --history stands in the place of the fabric, and of the other baselines.
void require_one_source(const Settings& settings);

/// Nothing if `text` is empty.
std::optional<TypedTime> time_of_option(std::string_view option, const std::string& text);

/// The one that --at or --until names, or else the latest.
History::Entry chosen_sweep(const History& history, const Settings& settings);
/// The one that --since names.
std::optional<History::Entry> baseline_sweep(const History& history, const History::Entry& chosen,
                                             const Settings& settings, const Output& output);

/// From the history, the file or the fabric.
Sweep read_one_sweep(const Settings& settings, const Plan& plan, const Output& output);

}  // namespace rdmakit::ibfabricerr
