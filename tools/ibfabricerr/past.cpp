#include "ibfabricerr/past.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "cli/fabric/sources.hpp"

namespace rdmakit::ibfabricerr {

namespace {

bool is_a_time_and_no_file(const std::string& text) try {
  parse_typed_time(text, WallClock::now());
  return ::access(text.c_str(), F_OK) != 0;
} catch (const UsageError&) {
  return false;
}

}  // namespace

void require_one_source(const Settings& settings) {
  if (settings.history.empty()) {
    if (!settings.at.empty()) throw UsageError("--at and --until need --history");
    if (is_a_time_and_no_file(settings.since))
      throw UsageError("--since {} needs --history FILE; without it, --since takes a saved sweep",
                       excerpt(settings.since));
  } else if (!settings.from_file.empty() || !settings.state_file.empty() || settings.interval) {
    throw UsageError(
        "--history does not go with --from-file, --state or -i; 'record' is what adds to a history");
  }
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

History::Entry chosen_sweep(const History& history, const Settings& settings) {
  const auto at = time_of_option("--at or --until", settings.at);
  if (const auto entry = at ? history.at_or_before(at->last) : history.latest()) return *entry;
  const auto first = history.earliest();
  if (!first) throw UsageError("{} holds no sweep yet; 'ibfabricerr record' adds one", settings.history);
  throw UsageError("{} has no sweep as early as {}; its first is from {}", settings.history,
                   to_local_text(at.value_or(TypedTime()).last), to_local_text(first->time));
}

std::optional<History::Entry> baseline_sweep(const History& history, const History::Entry& chosen,
                                             const Settings& settings, const Output& output) {
  const WallTime since = time_of_option("--since", settings.since).value_or(TypedTime()).last;
  const auto at = time_of_option("--at or --until", settings.at);
  if (at && at->last < since)
    throw UsageError("--since {} is after --until {}", to_local_text(since), to_local_text(at->last));
  auto start = history.at_or_before(since);
  if (!start) {
    start = history.earliest();
    output.warn(fmt::format("the history starts only at {}", to_local_text(start.value_or(chosen).time)));
  }
  if (!start || start->id == chosen.id) {
    throw UsageError("{} has no later sweep than that of {} in this time, so there is no change to judge",
                     settings.history, to_local_text(chosen.time));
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

Sweep read_one_sweep(const Settings& settings, const Plan& plan, const Output& output) {
  require_one_source(settings);
  if (settings.history.empty()) return open_source(settings.from_file, settings.fabric, output)->read(plan);
  History history(settings.history, Database::Access::read);
  const History::Entry entry = chosen_sweep(history, settings);
  Sweep sweep = history.sweep_of(entry);
  if (plan.data == Data::cabling)
    std::erase_if(sweep.gaps, [](const Gap& gap) { return gap.kind == GapKind::traffic_dropped; });
  if (output.options().format == Format::table && output.options().table.headings)
    output.warn(fmt::format("the sweep is from {}", to_local_text(entry.time)));
  return as_planned(std::move(sweep), plan);
}

}  // namespace rdmakit::ibfabricerr
