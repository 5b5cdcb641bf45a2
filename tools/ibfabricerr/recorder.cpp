#include "ibfabricerr/recorder.hpp"

#include <unistd.h>
#include <future>

#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "analysis/counters/events.hpp"
#include "analysis/counters/stored_counters.hpp"
#include "analysis/counters/totals.hpp"
#include "analysis/fabric/comparable.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/stored_faults.hpp"
#include "ibfabricerr/take_readings.hpp"
#include "model/fabric/subnets.hpp"
#include "report/fabric/common.hpp"
#include "rules/fabric/suspects.hpp"
#include "store/fabric/state.hpp"
#include "store/history/event_rows.hpp"
#include "store/history/fault_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

/// What the next sweep builds on.
struct LastRecorded {
  std::optional<History::Entry> entry;
  Sweep sweep;
  std::optional<FabricState> state;
  std::future<FabricState> coming_state;
  std::shared_future<FaultBook> book;
};

std::future<FaultBook> at_hand(FaultBook book) {
  std::promise<FaultBook> promise;
  promise.set_value(std::move(book));
  return promise.get_future();
}

/// A damaged sweep is no reason to give up the others.
template <class Read>
void unless_damaged(const Warn& warn, const Read& read) try {
  read();
} catch (const DamagedFile&) {
  throw;
} catch (const UsageError& error) {
  warn(fmt::format("{}; totals start afresh", error.what()));
}

LastRecorded last_recorded(const std::shared_ptr<History>& history, const StoreOptions& options,
                           const Criteria& criteria) {
  LastRecorded last{.book = book_to_continue(history, criteria)};
  if (const auto latest = history->latest()) {
    unless_damaged(criteria.warn, [&] {
      last.sweep = history->sweep_of(*latest);
      last.entry = latest;
      // Nothing else uses the history while the fabric is read.
      last.coming_state =
          std::async(std::launch::async, [history, latest] { return history->state_after(*latest); });
    });
  } else if (::access(options.state_to_import.c_str(), F_OK) == 0) {
    const auto parse = [&](const InputFile& file) {
      SavedFabricState saved = parse_fabric_state(file);
      last.state = std::move(saved.state);
      last.book = at_hand(std::move(saved.book));
    };
    StateFile(options.state_to_import, fabric_state_kind, fabric_state_version, fabric_state_limit)
        .load(parse, criteria.warn);
  }
  return last;
}

/// Whatever a damaged history still gives.
LastRecorded salvage(const std::string& path) {
  LastRecorded last{.book = at_hand({})};
  Setbacks expected;
  expected.attempt([&] {
    History history(path, Database::Access::read);
    const auto take_book = [&](FaultBook book) { last.book = at_hand(std::move(book)); };
    if (!expected.attempt([&] { take_book(unpack_book(select_book_frame(history.database()))); }))
      expected.attempt([&] { take_book(rebuild_book(history.database())); });
    if (const auto latest = history.latest()) {
      last.sweep = history.sweep_of(*latest);
      last.state = history.state_after(*latest);
    }
  });
  return last;
}

/// The longer ago a sweep was, the likelier it is that a clear has hidden a link-down since.
bool can_spare_discovery(const LastRecorded& last) {
  constexpr std::chrono::hours oldest{1};
  return last.entry && last.entry->origin == SweepOrigin::live && last.sweep.whole &&
         !last.sweep.cabling_is_cached && WallClock::now() - last.entry->time < oldest;
}

Sweep read_whole_fabric(const SourceOptions& source, const StoreOptions& options, ReadPlan plan,
                        const LastRecorded& last, const Output& output) {
  if (!options.rediscover && can_spare_discovery(last)) {
    plan.earlier = &last.sweep;
    plan.turn = static_cast<uint64_t>(last.entry.value_or(History::Entry()).id);
  }
  const auto book = [&last] {
    // A damaged book is rebuilt from the history, which the state's thread may still be using.
    if (last.coming_state.valid()) last.coming_state.wait();
    return &last.book.get();
  };
  if (plan.survey) plan.survey = {Suspects(plan.earlier, book), true};
  Sweep sweep = read_what_is_possible(*open_source(source.from_files, source.fabric, output), plan);
  if (!sweep.time)
    throw UsageError("{} does not say when it was taken; a history needs a snapshot that does",
                     join(source.from_files, " or "));
  if (sweep.totals)
    throw UsageError("a history needs raw counters, and {} holds totals", source.from_files.at(0));
  sweep.set_time(std::chrono::floor<std::chrono::milliseconds>(*sweep.time));
  return sweep;
}

/// The lower counters of an old file would look like a clear of the whole fabric, and be counted twice.
SweepOrigin origin_of_file(const Sweep& sweep, const LastRecorded& last) {
  const bool precedes_live =
      last.entry && last.entry->origin == SweepOrigin::live && sweep.time < last.entry->time;
  return precedes_live || (last.state && is_backfill(sweep, last.state->last)) ? SweepOrigin::backfill
                                                                               : SweepOrigin::file;
}

/// Nothing is known to have changed on a subnet that the last sweep lacked, or called otherwise.
std::optional<SubnetManagers> managers_before(const Sweep& last, const Sweep& sweep) {
  if (!last.managers) return std::nullopt;
  const std::vector<std::string> known = subnets_of(*last.topology);
  SubnetManagers managers;
  for (const std::string& subnet : subnets_of(*sweep.topology)) {
    const Sweep& told_by = std::ranges::count(known, subnet) > 0 ? last : sweep;
    std::ranges::copy(managers_on(subnet, told_by.managers), std::back_inserter(managers));
  }
  return managers;
}

std::vector<Event> events_since(const LastRecorded& last, const Sweep& sweep, const History& history) {
  if (!last.state) return {};
  std::optional<std::map<PortKey, Place>> former_peers;
  return find_events(sweep, last.state->last, managers_before(last.sweep, sweep), [&](PortKey port) {
    if (!former_peers) former_peers = select_former_peers(history.database());
    return former_peers->contains(port) ? std::optional(former_peers->at(port)) : std::nullopt;
  });
}

Problems problems_of(Sweep sweep, const ReadPlan& plan) {
  Report report;
  if (!sweep.gaps.empty()) describe_source(report, as_planned(std::move(sweep), plan));
  return std::move(report.problems);
}

class Recorder {
 public:
  Recorder(const SourceOptions& source, const StoreOptions& options, const Criteria& criteria,
           Setbacks& setbacks, const Output& output, const OnTotals& on_totals)
      : source_(source),
        options_(options),
        criteria_(criteria),
        setbacks_(setbacks),
        output_(output),
        on_totals_(on_totals) {}

  /// The fabric is read only the first time.
  Recording record(std::optional<LastRecorded> salvaged);

 private:
  /// Stores the events, which the check needs, and starts on the frames, which it does not.
  std::pair<History::Entry, std::future<History::Frames>> begin_entry(Readings& readings, LastRecorded& last,
                                                                      SweepOrigin origin);

  const SourceOptions& source_;
  const StoreOptions& options_;
  const Criteria& criteria_;
  Setbacks& setbacks_;
  const Output& output_;
  const OnTotals& on_totals_;
  std::shared_ptr<Sweep> raw_;
  std::optional<std::string> named_host_;
};

std::pair<History::Entry, std::future<History::Frames>> Recorder::begin_entry(Readings& readings,
                                                                              LastRecorded& last,
                                                                              SweepOrigin origin) {
  History& history = *readings.history;
  FabricState nothing;
  FabricState& before = last.state ? *last.state : nothing;
  const bool is_old = origin == SweepOrigin::backfill;
  const WallTime now = raw_->time.value_or(WallTime());
  if (!is_old) {
    readings.book = std::make_shared<FaultBook>(last.book.get());
    readings.step_on(before.last, now);
    if (const auto redating = readings.step.value_or(Timeline::Step()).redating) history.redate(*redating);
    readings.put_off_half_read_links(before.last);
  }
  // The fabric has answered, so what is left is work for the processor, and its parts can run side by side.
  auto advancing = std::async(std::launch::async, [&] {
    return std::make_shared<const FabricState>(is_old ? before : advance_state(before, readings.sweep));
  });
  const History::Entry entry = history.begin_entry(now, origin, options_.history_size);
  if (!is_old) insert_events(history.database(), entry.id, events_since(last, readings.sweep, history));
  return {entry, std::async(std::launch::async, [this, &history, state = advancing.get()] {
            on_totals_(raw_, state);
            return history.encode(*raw_, *state);
          })};
}

Recording Recorder::record(std::optional<LastRecorded> salvaged) {
  Recording recording{std::make_unique<Readings>()};
  Readings& readings = *recording.readings;
  readings.history = std::make_shared<History>(source_.history, Database::Access::write);
  readings.is_whole = true;
  const bool is_first = !readings.history->latest();
  LastRecorded last = salvaged ? std::move(*salvaged) : last_recorded(readings.history, options_, criteria_);
  const ReadPlan plan = criteria_.whole_plan();
  if (!raw_) {
    Sweep sweep = read_whole_fabric(source_, options_, plan, last, output_);
    named_host_ = std::exchange(sweep.host, sweep.host.value_or(this_host()));
    raw_ = std::make_shared<Sweep>(std::move(sweep));
  }
  if (last.coming_state.valid())
    unless_damaged(criteria_.warn, [&] { last.state = last.coming_state.get(); });
  if (last.state) follow_subnets(*raw_, last.state->last);
  readings.sweep = *raw_;
  readings.sweep.host = named_host_;
  if (last.state)
    require_own_state(last.state->last, last.entry ? source_.history : options_.state_to_import, *raw_);
  const SweepOrigin origin = source_.from_files.empty() ? SweepOrigin::live : origin_of_file(*raw_, last);
  auto [entry, frames] = begin_entry(readings, last, origin);
  recording.earlier_problems = problems_of(std::move(last.sweep), criteria_.plan);

  const bool has_baseline = last.state && readings.book;
  readings.set_baseline(has_baseline ? std::optional(std::move(last.state->last)) : std::nullopt, plan);
  readings.look_back_from(entry);
  recording.verdict = criteria_.check(readings);
  if (readings.book) {
    for (Fault& fault : readings.book->faults) fault.is_revised = fault.is_revised || is_first;
    insert_revised_faults(readings.history->database(), *readings.book, entry.id);
    update_book(readings.history->database(), *readings.book);
  }
  readings.history->finish_entry(entry, frames.get(), *raw_);
  if (const auto size = readings.history->shrink_to(options_.history_size)) {
    setbacks_.attempt([&] {
      throw UsageError("the newest sweeps alone need {}; raise --history-size",
                       human_bytes(static_cast<double>(*size)));
    });
  }
  // With a full disk, the findings must still get out.
  recording.is_stored = setbacks_.attempt([&] { readings.history->commit(); });
  return recording;
}

}  // namespace

Recording record_sweep(const SourceOptions& source, const StoreOptions& options, const Criteria& criteria,
                       Setbacks& setbacks, const Output& output, const OnTotals& on_totals) {
  Recorder recorder(source, options, criteria, setbacks, output, on_totals);
  try {
    return recorder.record(std::nullopt);
  } catch (const DamagedFile& damage) {
    LastRecorded salvaged = salvage(source.history);
    output.warn(fmt::format("{}; it was set aside as {}, and a new history starts{}", damage.what(),
                            set_aside(source.history, {"-wal", "-shm"}),
                            salvaged.state ? " from its last sweep" : ""));
    return recorder.record(std::move(salvaged));
  }
}

}  // namespace rdmakit::ibfabricerr
