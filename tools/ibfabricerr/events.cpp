#include <algorithm>

#include "base/text.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/stored_sweeps.hpp"
#include "model/fabric/event_filter.hpp"
#include "model/fabric/name_index.hpp"
#include "report/fabric/events_report.hpp"
#include "store/history/event_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

/// Where to look for a LID, newest first: the end of the time, and the moments before links were lost, since
/// a port that is down has none.
std::vector<WallTime> times_for_lids(const std::vector<Event>& events, WallTime end) {
  constexpr size_t most_losses = 20;
  std::vector<WallTime> times{end};
  for (auto event = events.rbegin(); event != events.rend() && times.size() <= most_losses; ++event) {
    const WallTime before = event->time - std::chrono::milliseconds(1);
    if (event->kind == EventKind::link_down && before != times.back()) times.push_back(before);
  }
  return times;
}

bool lacks_a_lid(const Sweep& places, const PortFilter& filter) {
  const NameIndex index(*places.topology);
  return std::ranges::any_of(filter.names, [&](const std::string& entry) {
    const std::string node = entry.substr(0, entry.find('/'));
    return lid_named_by(node) && index.ports_called(node).empty();
  });
}

/// Every port that the history knows. Its state has no LIDs, so those that are asked for come from sweeps.
Sweep known_places(History& history, const History::Entry& latest, const std::vector<Event>& events,
                   WallTime until, const PortFilter& filter) {
  Sweep places = with_ends_of(history.state_after(latest).last, events);
  for (const WallTime time : times_for_lids(events, std::min(until, latest.time))) {
    if (!lacks_a_lid(places, filter)) break;
    if (const auto entry = history.at_or_before(time))
      places = with_lids_of(std::move(places), history.sweep_of(*entry));
  }
  return places;
}

void events(const SourceOptions& source, Output& output) {
  if (source.history.empty())
    throw UsageError("events needs --history FILE; the timer writes /var/lib/rdmakit/fabric.db");
  const auto since = time_of_option("--since", source.since);
  const auto until = time_of_option("--until", source.at);
  if (since && until && until->last < since->first)
    throw UsageError("--since {} is after --until {}", to_local_text(since->first),
                     to_local_text(until->last));
  const TimeSpan span{since ? since->first : WallTime::min(), until ? until->last : WallTime::max()};
  History history(source.history, Database::Access::read);
  std::vector<Event> found = select_events(history.database(), span);

  const ReadPlan plan = plan_for(source.fabric, Data::cabling, output);
  rename_ends(found, plan.names);
  if (const auto latest = history.latest(); latest && !plan.ports.everything()) {
    const Sweep places = as_planned(known_places(history, *latest, found, span.until, plan.ports), plan);
    std::erase_if(found, [&](const Event& event) { return !concerns_selection(event, places); });
    for (const Gap& gap : places.gaps) {
      if (gap.kind != GapKind::not_found) continue;
      const std::string text = gap.name + " is not in the history";
      if (places.selected.empty()) throw Failure("{}", text);
      output.warn(text);
    }
  }
  const History::Coverage sweeps = history.coverage(span);
  std::string scope = "The history has no sweep in that time.";
  if (sweeps.count > 0) {
    scope = fmt::format("Looked at {} from {} to {}.", counted(sweeps.count, "sweep"),
                        to_local_text(sweeps.times.from), to_local_text(sweeps.times.until));
  }
  if (plan.ports.names_nodes())
    scope += " Only these nodes' own cables are shown; check --paths covers the others that a job uses.";
  Report report = events_report(found, scope, output.options().table.verbose);
  report.json = [&, events_json = std::move(report.json)](JsonWriter& json) {
    json.member("sweeps", sweeps.count);
    events_json(json);
  };
  output.publish(report);
}

}  // namespace

Command events_command() {
  const auto source = std::make_shared<SourceOptions>();
  const Options own{
      text_option("--history", "FILE", "The file that record writes", source->history),
      text_option("--since", "TIME", "From this time on, such as 02:13, '2026-01-05 02:13' or 2h",
                  source->since),
      text_option("--until", "TIME", "Up to this time", source->at),
  };
  return {"events",
          "What happened, and when, according to a history",
          own + source->fabric.naming_options(),
          std::string(events_metric_prefix),
          event_columns,
          [source](Output& output) { events(*source, output); }};
}

}  // namespace rdmakit::ibfabricerr
