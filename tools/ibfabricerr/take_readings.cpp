#include "ibfabricerr/take_readings.hpp"

#include <unistd.h>
#include <thread>

#include <algorithm>
#include <array>
#include <memory>

#include "analysis/counters/stored_counters.hpp"
#include "analysis/fabric/comparable.hpp"
#include "base/text.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/stored_faults.hpp"
#include "ibfabricerr/stored_sweeps.hpp"
#include "model/fabric/port_lookup.hpp"
#include "model/fabric/subnets.hpp"
#include "report/fabric/check_report.hpp"
#include "report/finding_metrics.hpp"
#include "rules/fabric/suspects.hpp"
#include "store/history/fault_rows.hpp"
#include "store/history/route_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

bool is_a_time_and_no_file(const std::string& text) try {
  parse_typed_time(text, WallClock::now());
  return ::access(text.c_str(), F_OK) != 0;
} catch (const UsageError&) {
  return false;
}
void require_comparable(const Sweep& baseline, const Sweep& sweep, const SourceOptions& source) {
  require_same_fabric(baseline, join(source.since, " or "), sweep);
  if (baseline.totals != sweep.totals) {
    throw UsageError(
        "totals from 'sweep --state' cannot be compared with raw counters; take the snapshot without "
        "--state");
  }
  if (!source.from_files.empty() && sweep.counter_time() && sweep.counter_time() < baseline.counter_time()) {
    throw UsageError("{} is newer than {}; swap them", source.since[0], source.from_files[0]);
  }
}

Readings read_history(const SourceOptions& source, const Criteria& criteria, const Output& output) {
  Readings readings{std::make_shared<History>(source.history, Database::Access::read)};
  History& history = *readings.history;
  const History::Entry entry = chosen_sweep(history, source);
  const auto start =
      source.since.empty() ? history.before(entry) : baseline_sweep(history, entry, source, output);
  if (start && !source.since.empty()) readings.span = {start->time, entry.time};
  if (entry.origin != SweepOrigin::backfill) {
    StoredFaults stored = faults_after(readings.history, entry, start ? start->id : entry.id, criteria);
    readings.book = std::make_shared<FaultBook>(std::move(stored.book));
    if (readings.span && stored.known_from > readings.span->from)
      readings.problems.push_back({stored.gap_sentence()});
  }
  std::optional<FabricState> before;
  if (start) before = history.state_after(*start);
  readings.sweep = history.sweep_of(entry);
  if (before && start && start->id + 1 < entry.id) {
    restore_cleared(readings.sweep, *before, history.state_after(entry));
  } else if (before && entry.id > select_fault_coverage(history.database()).last_migrated) {
    readings.put_off_half_read_links(before->last);
  }
  if (criteria.plan.needs_routes())
    readings.sweep.tables = select_routes(history.database(), entry.id, *readings.sweep.topology);
  readings.set_baseline(before ? std::optional(std::move(before->last)) : std::nullopt, criteria.plan);
  readings.sweep = as_planned(std::move(readings.sweep), criteria.plan);
  readings.look_back_from(entry);
  return readings;
}

void follow_state(Readings& readings, const ReadPlan& plan) {
  KeptState& state = *readings.state;
  state.let_follow(readings.sweep);
  readings.book = state.book();
  readings.step_on(state.last(), readings.sweep.counter_time().value_or(WallClock::now()));
  readings.put_off_half_read_links(state.last());
  state.advance(readings.sweep);
  if (state.existed()) readings.set_baseline(std::move(state.last()), plan);
}

struct TimersLast {
  std::shared_ptr<History> history;
  History::Entry entry;
  FaultBook book;
  Sweep kept;
};

std::optional<TimersLast> timers_last(const Criteria& criteria, bool must_be_usable) try {
  const std::string path = timers_history();
  if (::access(path.c_str(), F_OK) != 0) return std::nullopt;
  const auto history = std::make_shared<History>(path, Database::Access::read);
  const auto entry = history->latest();
  if (!entry || entry->origin != SweepOrigin::live) return std::nullopt;
  if (const auto staleness = staleness_of(path, entry->time, WallClock::now()))
    throw Failure("{}", *staleness);
  FaultBook book = faults_after(history, *entry, entry->id, criteria).book;
  return TimersLast{history, *entry, std::move(book), history->state_after(*entry).last};
} catch (const Error& error) {
  if (must_be_usable)
    throw Failure("{}; mend the timer, or give --totals to do without its faults", error.what());
  criteria.warn(fmt::format("{}; going on without it", error.what()));
  return std::nullopt;
}

}  // namespace

void require_one_source(const SourceOptions& source) {
  if (source.history.empty()) {
    if (!source.at.empty()) throw UsageError("--at and --until need --history");
    if (is_a_time_and_no_file(source.since_time()))
      throw UsageError("--since {} needs --history FILE; without it, --since takes a saved sweep",
                       excerpt(source.since_time()));
  } else if (!source.from_files.empty() || !source.state_file.empty() || source.interval) {
    throw UsageError(
        "--history does not go with --from-file, --state or -i; 'record' is what adds to a history");
  }
}

void require_one_baseline(const SourceOptions& source) {
  const std::array baselines{!source.since.empty(), !source.state_file.empty(), source.interval.has_value()};
  if (std::ranges::count(baselines, true) > 1) throw UsageError("give only one of -i, --since and --state");
  if (source.interval && !source.from_files.empty())
    throw UsageError("-i needs a live fabric; compare two files with --from-file and --since");
}

Sweep read_one_sweep(const SourceOptions& source, const ReadPlan& plan, const Output& output) {
  require_one_source(source);
  if (source.history.empty()) return open_source(source.from_files, source.fabric, output)->read(plan);
  History history(source.history, Database::Access::read);
  const History::Entry entry = chosen_sweep(history, source);
  Sweep sweep = history.sweep_of(entry);
  if (plan.data == Data::cabling)
    std::erase_if(sweep.gaps, [](const Gap& gap) { return gap.kind == GapKind::traffic_dropped; });
  if (output.options().format == Format::table && output.options().table.headings)
    output.warn(fmt::format("the sweep is from {}", to_local_text(entry.time)));
  return as_planned(std::move(sweep), plan);
}

Readings take_readings(const SourceOptions& source, const Criteria& criteria, Output& output,
                       bool may_be_absent) {
  if (!source.history.empty()) return read_history(source, criteria, output);
  ReadPlan plan = criteria.plan;
  Readings readings;
  if (!source.state_file.empty()) {
    readings.state = std::make_unique<KeptState>(source, output);
    output.keep_on_failure(lasting_metrics(readings.state->book()->faults, fabric_check_prefix));
    if (plan.survey)
      plan.survey->is_suspect = Suspects(nullptr, [&] { return readings.state->book().get(); });
  }
  if (!source.since.empty()) readings.baseline = open_source(source.since, source.fabric, output)->read(plan);
  const auto now = open_source(source.from_files, source.fabric, output);
  if (source.interval) {
    const auto second_sweep = SteadyClock::now() + steady_duration(*source.interval);
    readings.baseline = read_what_is_possible(*now, plan);
    if (!may_be_absent) require_a_match(*readings.baseline);
    std::this_thread::sleep_until(second_sweep);
  }
  readings.sweep = read_what_is_possible(*now, plan);
  if (!source.since.empty()) require_comparable(*readings.baseline, readings.sweep, source);
  if (readings.baseline) follow_subnets(readings.sweep, *readings.baseline);
  if (readings.state) follow_state(readings, plan);
  return readings;
}

Readings take_readings_after_timer(const SourceOptions& source, const Criteria& criteria, Output& output,
                                   bool must_be_usable) {
  // It is read first, so that it cannot be newer than the sweep.
  std::optional<TimersLast> last = timers_last(criteria, must_be_usable);
  Readings readings = take_readings(source, criteria, output);
  if (!last || !PortLookup(*last->kept.topology).overlaps(*readings.sweep.topology)) return readings;
  follow_subnets(readings.sweep, last->kept);
  readings.history = last->history;
  readings.found_history = last->history->database().path();
  readings.book = std::make_shared<FaultBook>(std::move(last->book));
  readings.step_on(last->kept, readings.sweep.time.value_or(WallClock::now()));
  readings.put_off_half_read_links(last->kept);
  readings.set_baseline(std::move(last->kept), criteria.plan);
  readings.look_back_from(last->entry);
  return readings;
}

Sweep read_what_is_possible(Source& source, const ReadPlan& plan) {
  return read_what_is_possible([&](const ReadPlan& each) { return source.read(each); }, plan);
}

}  // namespace rdmakit::ibfabricerr
