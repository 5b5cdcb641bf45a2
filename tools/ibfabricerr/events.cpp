#include "base/text.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/past.hpp"
#include "model/fabric/event_filter.hpp"
#include "report/fabric/events_report.hpp"
#include "store/history/event_rows.hpp"

namespace rdmakit::ibfabricerr {

void events(const Settings& settings, Output& output) {
  if (settings.history.empty()) throw UsageError("events needs --history FILE");
  const auto since = time_of_option("--since", settings.since);
  const auto until = time_of_option("--until", settings.at);
  if (since && until && until->last < since->first)
    throw UsageError("--since {} is after --until {}", to_local_text(since->first),
                     to_local_text(until->last));
  const TimeSpan span{since ? since->first : WallTime::min(), until ? until->last : WallTime::max()};
  History history(settings.history, Database::Access::read);
  std::vector<Event> found = select_events(history.database(), span);

  const Plan plan = plan_for(settings.fabric, Data::cabling, output);
  rename_ends(found, plan.names);
  if (const auto latest = history.latest(); latest && !plan.ports.everything()) {
    const Sweep places = as_planned(with_ends_of(history.state_after(*latest).last, found), plan);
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
  Report report = events_report(found, scope, output.options().table.verbose);
  report.json = [&, events_json = std::move(report.json)](JsonWriter& json) {
    json.member("sweeps", sweeps.count);
    events_json(json);
  };
  output.publish(report);
}

}  // namespace rdmakit::ibfabricerr
