#include "ibfabricerr/readings.hpp"

#include <unistd.h>
#include <thread>

#include <algorithm>
#include <array>
#include <memory>

#include "analysis/counters/stored_counters.hpp"
#include "analysis/fabric/comparable.hpp"
#include "base/text.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/stored_sweeps.hpp"
#include "store/history/event_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

bool is_a_time_and_no_file(const std::string& text) try {
  parse_typed_time(text, WallClock::now());
  return ::access(text.c_str(), F_OK) != 0;
} catch (const UsageError&) {
  return false;
}
void require_comparable(const Sweep& baseline, const Sweep& sweep, const SourceOptions& source) {
  require_same_fabric(baseline, source.since, sweep);
  if (baseline.totals != sweep.totals) {
    throw UsageError(
        "totals from 'sweep --state' cannot be compared with raw counters; take the snapshot without "
        "--state");
  }
  if (!source.from_file.empty() && sweep.counter_time() && sweep.counter_time() < baseline.counter_time()) {
    throw UsageError("{} is newer than {}; swap them", source.since, source.from_file);
  }
}

Readings read_history(const SourceOptions& source, const ReadPlan& plan, const Output& output) {
  Readings readings{std::make_unique<History>(source.history, Database::Access::read)};
  History& history = *readings.history;
  const History::Entry entry = chosen_sweep(history, source);
  const auto start =
      source.since.empty() ? history.before(entry) : baseline_sweep(history, entry, source, output);
  FabricState before = start ? history.state_after(*start) : FabricState();
  Sweep sweep = history.sweep_of(entry);
  if (start && start->id + 1 < entry.id) restore_cleared(sweep, before, history.state_after(entry));
  readings.sweep = as_planned(std::move(sweep), plan);
  if (start) readings.baseline = as_planned(std::move(before.last), plan);
  readings.look_back_from(entry);
  return readings;
}

}  // namespace

void Readings::look_back_from(const History::Entry& entry) {
  past = select_past(history->database(), entry.id,
                     {baseline ? baseline->time.value_or(entry.time) : entry.time, entry.time});
}

void require_one_source(const SourceOptions& source) {
  if (source.history.empty()) {
    if (!source.at.empty()) throw UsageError("--at and --until need --history");
    if (is_a_time_and_no_file(source.since))
      throw UsageError("--since {} needs --history FILE; without it, --since takes a saved sweep",
                       excerpt(source.since));
  } else if (!source.from_file.empty() || !source.state_file.empty() || source.interval) {
    throw UsageError(
        "--history does not go with --from-file, --state or -i; 'record' is what adds to a history");
  }
}

void require_one_baseline(const SourceOptions& source) {
  const std::array baselines{!source.since.empty(), !source.state_file.empty(), source.interval.has_value()};
  if (std::ranges::count(baselines, true) > 1) throw UsageError("give only one of -i, --since and --state");
  if (source.interval && !source.from_file.empty())
    throw UsageError("-i needs a live fabric; compare two files with --from-file and --since");
}

Sweep read_one_sweep(const SourceOptions& source, const ReadPlan& plan, const Output& output) {
  require_one_source(source);
  if (source.history.empty()) return open_source(source.from_file, source.fabric, output)->read(plan);
  History history(source.history, Database::Access::read);
  const History::Entry entry = chosen_sweep(history, source);
  Sweep sweep = history.sweep_of(entry);
  if (plan.data == Data::cabling)
    std::erase_if(sweep.gaps, [](const Gap& gap) { return gap.kind == GapKind::traffic_dropped; });
  if (output.options().format == Format::table && output.options().table.headings)
    output.warn(fmt::format("the sweep is from {}", to_local_text(entry.time)));
  return as_planned(std::move(sweep), plan);
}

Readings take_readings(const SourceOptions& source, const ReadPlan& plan, const Output& output,
                       bool may_be_absent) {
  if (!source.history.empty()) return read_history(source, plan, output);
  Readings readings;
  if (!source.state_file.empty()) readings.state = std::make_unique<KeptState>(source, output);
  if (!source.since.empty()) readings.baseline = open_source(source.since, source.fabric, output)->read(plan);
  const auto now = open_source(source.from_file, source.fabric, output);
  if (source.interval) {
    const auto second_sweep = SteadyClock::now() + steady_duration(*source.interval);
    readings.baseline = read_what_is_possible(*now, plan);
    if (!may_be_absent) require_a_match(*readings.baseline);
    std::this_thread::sleep_until(second_sweep);
  }
  readings.sweep = read_what_is_possible(*now, plan);
  if (!source.since.empty()) require_comparable(*readings.baseline, readings.sweep, source);
  if (readings.state) {
    readings.state->advance(readings.sweep);
    if (const Sweep* last = readings.state->last()) readings.baseline = as_planned(*last, plan);
  }
  return readings;
}

Sweep read_what_is_possible(Source& source, const ReadPlan& plan) {
  try {
    return source.read(plan);
  } catch (const InactivePort& error) {
    ReadPlan cabling = plan;
    cabling.data = Data::cabling;
    cabling.vendor = VendorData::none;
    Sweep sweep = source.read(cabling);
    sweep.gaps.push_back({.reason = error.what()});
    return sweep;
  }
}

}  // namespace rdmakit::ibfabricerr
