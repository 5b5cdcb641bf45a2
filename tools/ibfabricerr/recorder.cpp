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
#include "cli/fabric/sources.hpp"
#include "store/fabric/state.hpp"
#include "store/history/event_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

/// What the next sweep builds on.
struct LastRecorded {
  std::optional<History::Entry> entry;
  Sweep sweep;
  std::optional<FabricState> state;
};

LastRecorded last_recorded(History& history, const StoreOptions& options, const Output& output) {
  const Warn warn = [&](const std::string& text) { output.warn(text); };
  LastRecorded last;
  if (const auto latest = history.latest()) {
    try {
      last = {latest, history.sweep_of(*latest), history.state_after(*latest)};
    } catch (const UsageError& error) {
      warn(fmt::format("{}; totals start afresh", error.what()));
    }
  } else if (::access(options.state_to_import.c_str(), F_OK) == 0) {
    StateFile(options.state_to_import, fabric_state_kind, fabric_state_version, fabric_state_limit)
        .load([&](const InputFile& file) { last.state = parse_fabric_state(file); }, warn);
  }
  return last;
}

/// The longer ago a sweep was, the likelier it is that a clear has hidden a link-down since.
bool can_spare_discovery(const LastRecorded& last) {
  constexpr std::chrono::hours oldest{1};
  return last.entry && last.entry->origin == SweepOrigin::live && last.sweep.whole &&
         !last.sweep.cabling_is_cached && WallClock::now() - last.entry->time < oldest;
}

/// A history holds the whole fabric. A selection narrows only what is reported.
Sweep read_whole_fabric(const SourceOptions& source, const StoreOptions& options, ReadPlan plan,
                        const LastRecorded& last, const Output& output) {
  plan.all_routes = plan.needs_routes();
  plan.ports = {};
  if (!options.rediscover && can_spare_discovery(last)) {
    plan.earlier = &last.sweep;
    plan.turn = static_cast<uint64_t>(last.entry.value_or(History::Entry()).id);
  }
  Sweep sweep = read_what_is_possible(*open_source(source.from_file, source.fabric, output), plan);
  if (!sweep.time)
    throw UsageError("{} does not say when it was taken; a history needs a snapshot that does",
                     source.from_file);
  if (sweep.totals) throw UsageError("a history needs raw counters, and {} holds totals", source.from_file);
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

std::vector<Event> events_since(const LastRecorded& last, const Sweep& sweep, const History& history) {
  if (!last.state) return {};
  std::optional<std::map<PortKey, Place>> former_peers;
  return find_events(sweep, last.state->last, last.sweep.managers, [&](PortKey port) {
    if (!former_peers) former_peers = select_former_peers(history.database());
    return former_peers->contains(port) ? std::optional(former_peers->at(port)) : std::nullopt;
  });
}

}  // namespace

Readings store_sweep(const SourceOptions& source, const StoreOptions& options, const ReadPlan& plan,
                     const Output& output,
                     const std::function<void(const Sweep&, std::shared_ptr<const FabricState>)>& on_totals) {
  Readings readings{std::make_unique<History>(source.history, Database::Access::write)};
  History& history = *readings.history;
  LastRecorded last = last_recorded(history, options, output);
  Sweep sweep = read_whole_fabric(source, options, plan, last, output);
  const FabricState nothing;
  const FabricState& before = last.state ? *last.state : nothing;
  require_own_state(before.last, last.entry ? source.history : options.state_to_import, sweep);
  const SweepOrigin origin = source.from_file.empty() ? SweepOrigin::live : origin_of_file(sweep, last);
  const bool is_old = origin == SweepOrigin::backfill;

  // The fabric has answered, so what is left is work for the processor, and its parts can run side by side.
  auto finding_events = std::async(
      std::launch::async, [&] { return is_old ? std::vector<Event>() : events_since(last, sweep, history); });
  const auto state = std::make_shared<const FabricState>(is_old ? before : advance_state(before, sweep));
  on_totals(sweep, state);
  const std::vector<Event> events = finding_events.get();
  last.sweep = {};

  const auto host = std::exchange(sweep.host, sweep.host.value_or(this_host()));
  const History::Entry entry = history.add(sweep, *state, origin, events, options.history_size);
  sweep.host = host;
  readings.sweep = as_planned(std::move(sweep), plan);
  if (last.state && !is_old) readings.baseline = as_planned(std::move(last.state->last), plan);
  readings.look_back_from(entry);
  return readings;
}

}  // namespace rdmakit::ibfabricerr
