#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/typed_values.hpp"
#include "ibfabricerr/options.hpp"
#include "store/history/history.hpp"

namespace rdmakit::ibfabricerr {

// From the times on the command line to a history's sweeps. These throw UsageError.

/// That of --history, or else the timer's.
std::string history_path(const SourceOptions& source);

/// Nothing if `text` is empty.
std::optional<TypedTime> time_of_option(std::string_view option, const std::string& text);
/// The one that --at or --until names, or else the latest.
History::Entry chosen_sweep(const History& history, const SourceOptions& source);
/// The one that --since names.
std::optional<History::Entry> baseline_sweep(const History& history, const History::Entry& chosen,
                                             const SourceOptions& source, const Output& output);

}  // namespace rdmakit::ibfabricerr
