#include <algorithm>
#include <deque>
#include <set>

#include "base/text.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/criteria.hpp"
#include "ibfabricerr/known_places.hpp"
#include "ibfabricerr/stored_sweeps.hpp"
#include "model/fabric/event_filter.hpp"
#include "model/fabric/name_index.hpp"
#include "report/fabric/events_report.hpp"
#include "store/history/event_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

struct EventsSettings {
  SourceOptions source;
  bool paths = false;
};

/// What must be known of the events before the first is written.
struct Survey {
  EventScan scan;
  std::vector<Places> cables;  ///< If there is a selection.
  /// The moments before the last links were lost, newest first, since a port that is down has no LID.
  std::deque<WallTime> before_losses;
};

Survey survey_events(const History& history, TimeSpan span, bool has_selection) {
  constexpr size_t most_losses = 20;
  Survey survey;
  std::set<std::pair<PortKey, PortKey>> seen;
  survey.scan = scan_events(history.database(), span, EventDetail::places, [&](Event& event) {
    if (!has_selection || event.ends.empty()) return;
    auto& times = survey.before_losses;
    const WallTime before = event.time - std::chrono::milliseconds(1);
    if (event.kind == EventKind::link_down && (times.empty() || times[0] != before)) times.push_front(before);
    if (times.size() > most_losses) times.pop_back();
    // Two subnet managers are not the ends of a cable.
    if (event.kind != EventKind::sm_change &&
        seen.emplace(port_key_of(event.ends[0]), port_key_of(event.ends.back())).second)
      survey.cables.push_back(std::move(event.ends));
  });
  return survey;
}

bool lacks_a_lid(const Sweep& places, const PortFilter& filter) {
  const NameIndex index(*places.topology);
  return std::ranges::any_of(filter.names, [&](const std::string& entry) {
    const std::string node = entry.substr(0, entry.find('/'));
    return lid_named_by(node) && index.ports_called(node).empty();
  });
}

/// Every port that the history knows. Its state has no LIDs, so those that are asked for come from sweeps.
Sweep known_places(History& history, const History::Entry& latest, Survey survey, WallTime until,
                   const PortFilter& filter) {
  Sweep places = with_places(history.state_after(latest).last, survey.cables);
  survey.before_losses.push_front(std::min(until, latest.time));
  for (const WallTime time : survey.before_losses) {
    if (!lacks_a_lid(places, filter)) break;
    if (const auto entry = history.at_or_before(time))
      places = with_lids_of(std::move(places), history.sweep_of(*entry));
  }
  return places;
}

TimeSpan span_of(const SourceOptions& source) {
  const auto since = time_of_option("--since", source.since_time());
  const auto until = time_of_option("--until", source.at);
  if (since && until && until->last < since->first)
    throw UsageError("--since {} is after --until {}", to_local_text(since->first),
                     to_local_text(until->last));
  return {since ? since->first : WallTime::min(), until ? until->last : WallTime::max()};
}

std::string scope_of(const EventScan& scan, const PortFilter& filter) {
  std::string scope = "The history has no sweep in that time.";
  if (scan.sweeps > 0) {
    scope = fmt::format("Looked at {} from {} to {}.", counted(scan.sweeps, "sweep"),
                        to_local_text(scan.times.from), to_local_text(scan.times.until));
  }
  if (filter.names_nodes() && filter.reach == Reach::own_cables)
    scope += " Only these nodes' own cables are shown; --paths adds the others that a job uses.";
  return scope;
}

void events(const EventsSettings& settings, Output& output) {
  const SourceOptions& source = settings.source;
  const TimeSpan span = span_of(source);
  const Criteria criteria({.paths = settings.paths}, source.fabric, false, output);
  const ReadPlan& plan = criteria.plan;
  History history(history_path(source), Database::Access::read);
  Survey survey = survey_events(history, span, !plan.ports.everything());
  const EventScan scan = survey.scan;
  const auto latest = history.latest();
  std::optional<Sweep> places;
  if (latest && !plan.ports.everything()) {
    places = as_planned(known_places(history, *latest, std::move(survey), span.until, plan.ports), plan);
    require_known_names(*places, criteria.warn);
  }
  const EventStream stream = [&](const std::function<void(Event&)>& visit) {
    scan_events(history.database(), span, EventDetail::measurements, [&](Event& event) {
      if (places && !concerns_selection(event, *places)) return;
      rename_ends(event.ends, plan.names);
      visit(event);
    });
  };
  Report report = events_report(stream, scope_of(scan, plan.ports), output.options().table.verbose);
  report.json = [&, events_json = std::move(report.json)](JsonWriter& json) {
    json.member("sweeps", scan.sweeps);
    events_json(json);
  };
  if (!scan.damaged.empty()) {
    report.problems.push_back(
        {fmt::format("{} is damaged: the events of {} are left out", history.database().path(),
                     counted(scan.damaged.size(), "sweep"))});
  }
  const bool asks_about_now = latest && source.history.empty() && span.until > latest->time;
  if (const auto staleness = asks_about_now
                                 ? staleness_of(history.database().path(), latest->time, WallClock::now())
                                 : std::nullopt)
    report.problems.push_back({*staleness});
  output.publish(report);
}

}  // namespace

Command events_command() {
  const auto settings = std::make_shared<EventsSettings>();
  SourceOptions& source = settings->source;
  const Options own{
      source.timers_history_option(),
      repeated_option("--since", "TIME", "From this time on, such as 02:13, '2026-01-05 02:13' or 2h",
                      source.since),
      text_option("--until", "TIME", "Up to this time", source.at),
      paths_option(settings->paths),
  };
  return {"events",
          "What happened, and when, according to a history",
          own + source.fabric.naming_options(),
          std::string(events_metric_prefix),
          event_columns,
          [settings](Output& output) { events(*settings, output); }};
}

}  // namespace rdmakit::ibfabricerr
