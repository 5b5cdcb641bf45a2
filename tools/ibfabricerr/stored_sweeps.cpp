#include "ibfabricerr/stored_sweeps.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/error.hpp"

namespace rdmakit::ibfabricerr {

std::string history_path(const SourceOptions& source) {
  if (!source.history.empty()) return source.history;
  std::string path = timers_history();
  if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT)
    throw UsageError("there is no history at {}; start rdmakit-fabric.timer, or give --history FILE", path);
  return path;
}

std::optional<TypedTime> time_of_option(std::string_view option, const std::string& text) {
  // Two ages in one command count from the same moment.
  static const WallTime now = WallClock::now();
  try {
    return text.empty() ? std::nullopt : std::optional(parse_typed_time(text, now));
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", option, error.what());
  }
}

History::Entry chosen_sweep(const History& history, const SourceOptions& source) {
  const auto at = time_of_option("--at or --until", source.at);
  if (const auto entry = at ? history.at_or_before(at->last) : history.latest()) return *entry;
  const auto first = history.earliest();
  if (!first) throw UsageError("{} holds no sweep yet; 'ibfabricerr record' adds one", source.history);
  throw UsageError("{} has no sweep as early as {}; its first is from {}", source.history,
                   to_local_text(at.value_or(TypedTime()).last), to_local_text(first->time));
}

std::optional<History::Entry> baseline_sweep(const History& history, const History::Entry& chosen,
                                             const SourceOptions& source, const Output& output) {
  const WallTime since = time_of_option("--since", source.since_time()).value_or(TypedTime()).last;
  const auto at = time_of_option("--at or --until", source.at);
  if (at && at->last < since)
    throw UsageError("--since {} is after --until {}", to_local_text(since), to_local_text(at->last));
  auto start = history.at_or_before(since);
  if (!start) {
    start = history.earliest();
    output.warn(fmt::format("the history starts only at {}", to_local_text(start.value_or(chosen).time)));
  }
  if (!start || start->id == chosen.id) {
    throw UsageError("{} has no later sweep than that of {} in this time, so there is no change to judge",
                     source.history, to_local_text(chosen.time));
  }
  if (start->id > chosen.id || start->origin == SweepOrigin::backfill ||
      chosen.origin == SweepOrigin::backfill) {
    throw UsageError(
        "the sweeps of {} and {} were not recorded in that order; compare them with 'sweep --json' and "
        "'check --from-file --since'",
        to_local_text(start->time), to_local_text(chosen.time));
  }
  return start;
}

}  // namespace rdmakit::ibfabricerr
