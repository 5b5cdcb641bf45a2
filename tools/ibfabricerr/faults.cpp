#include <algorithm>
#include <memory>

#include "check/close_by_hand.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/known_places.hpp"
#include "ibfabricerr/stored_faults.hpp"
#include "ibfabricerr/stored_sweeps.hpp"
#include "model/fabric/event_filter.hpp"
#include "report/faults_report.hpp"
#include "store/fabric/state.hpp"
#include "store/history/fault_rows.hpp"

namespace rdmakit::ibfabricerr {
namespace {

constexpr std::string_view faults_prefix = "ibfabric_faults";

struct FaultsSettings {
  SourceOptions source;
  bool all = false;
  bool paths = false;
  std::string close;
  std::string reason;
};

Report report_on(const Faults& faults, const FaultsSettings& settings, std::optional<WallTime> as_of,
                 const Output& output) {
  Report report =
      faults_report(faults, {as_of ? fmt::format("The last sweep is from {}.", to_local_text(*as_of)) : "",
                             std::string(faults_prefix), settings.all, output.options().table.verbose});
  report.time = as_of;
  return report;
}

Faults close_named(FaultBook& book, Sweep kept, const FaultsSettings& settings, const NameMap& names) {
  const Sweep all = as_planned(with_places_of(std::move(kept), book.faults), {.names = names});
  return close_by_hand(book, settings.close, settings.reason, WallClock::now(), [&](const std::string& name) {
    const ReadPlan plan{.ports = {.names = {name}, .with_far_ends = false}};
    return [named = std::make_shared<const Sweep>(as_planned(all, plan))](const Place& end) {
      const NodeRef node = named->topology->find_node(end.guid().value_or(0));
      // One port of a switch does not name the faults of all of it.
      return is_selected(end, *named) && (end.port() || std::ranges::all_of(node.ports(), [&](PortRef port) {
                                            return named->selected.contains(port);
                                          }));
    };
  });
}

void list_in_history(const FaultsSettings& settings, const Criteria& criteria, Output& output) {
  SourceOptions source = settings.source;
  source.history = history_path(source);
  const auto history = std::make_shared<History>(source.history, Database::Access::read);
  const History::Entry entry = chosen_sweep(*history, source);
  if (entry.origin == SweepOrigin::backfill) {
    throw UsageError(
        "the sweep of {} was added out of order, so it has no faults; 'check --history' judges it",
        to_local_text(entry.time));
  }
  StoredFaults stored = faults_after(history, entry, settings.all ? 0 : entry.id, criteria);
  keep_selected(
      stored.book.faults, criteria.plan, [&] { return history->state_after(entry).last; }, criteria.warn);
  Report report = report_on(stored.book.faults, settings, entry.time, output);
  if (settings.all && stored.known_from) report.problems.push_back({stored.gap_sentence()});
  // Whoever names no file and no time asks about the present.
  const bool asks_about_now = settings.source.history.empty() && source.at.empty();
  if (const auto staleness =
          asks_about_now ? staleness_of(source.history, entry.time, WallClock::now()) : std::nullopt)
    report.problems.push_back({*staleness});
  output.publish(report);
}

void close_in_history(const FaultsSettings& settings, const Criteria& criteria, Output& output) {
  SourceOptions source = settings.source;
  source.history = history_path(source);
  // Opening it for writing would create it.
  chosen_sweep(History(source.history, Database::Access::read), source);
  const auto history = std::make_shared<History>(source.history, Database::Access::write);
  const History::Entry last = chosen_sweep(*history, source);
  FaultBook book = book_to_continue(history, criteria).get();
  const Faults closed = close_named(book, history->state_after(last).last, settings, criteria.plan.names);
  insert_revised_faults(history->database(), book, last.id + 1);
  update_book(history->database(), book);
  history->commit();
  output.publish(closing_report(closed, std::string(faults_prefix)));
}

void use_state(const FaultsSettings& settings, const Criteria& criteria, Output& output) {
  const std::string& path = settings.source.state_file;
  SavedFabricState saved;
  const StateFile file(path, fabric_state_kind, fabric_state_version, fabric_state_limit,
                       settings.close.empty() ? StateFile::Use::look : StateFile::Use::amend);
  file.load([&](const InputFile& text) { saved = parse_fabric_state(text); }, criteria.warn);
  if (settings.close.empty()) {
    keep_selected(
        saved.book.faults, criteria.plan, [&] { return saved.state.last; }, criteria.warn);
    Report report = report_on(saved.book.faults, settings, saved.book.timeline.last, output);
    if (!saved.book.timeline.last) report.problems.push_back(no_faults_kept(path));
    return output.publish(report);
  }
  const Faults closed = close_named(saved.book, saved.state.last, settings, criteria.plan.names);
  file.save([&](JsonWriter& json) { write_fabric_state(json, saved.state, saved.book); });
  output.publish(closing_report(closed, std::string(faults_prefix)));
}

void faults(const FaultsSettings& settings, Output& output) {
  const SourceOptions& source = settings.source;
  require_reason(settings.close, settings.reason);
  if (!settings.close.empty() && (!source.at.empty() || settings.all || !source.fabric.ports.everything()))
    throw UsageError("--close does not go with --at, --all or a selection");
  if (!source.state_file.empty() && (!source.history.empty() || !source.at.empty()))
    throw UsageError("--state does not go with --history or --at");
  const Criteria criteria({.paths = settings.paths}, source.fabric, false, output);
  if (!source.state_file.empty()) return use_state(settings, criteria, output);
  (settings.close.empty() ? list_in_history : close_in_history)(settings, criteria, output);
}

}  // namespace

Command faults_command() {
  const auto settings = std::make_shared<FaultsSettings>();
  SourceOptions& source = settings->source;
  const Options own{
      source.timers_history_option(),
      text_option("--state", "FILE", "The file of check --state, instead of a history", source.state_file),
      flag_option("--all", "Also list the faults that are closed", settings->all),
      text_option("--at", "TIME", "As they were at this time, such as 02:13, '2026-01-05 02:13' or 2h",
                  source.at),
      text_option(
          "--close", "PLACE",
          "Close the faults with these ids or at these nodes or ports, and expect their cables no more",
          settings->close),
      text_option("--reason", "TEXT", "With --close: why, for those who read it later", settings->reason),
      paths_option(settings->paths),
  };
  return {"faults",
          "What is broken and not yet repaired, and since when",
          own + source.fabric.naming_options(),
          std::string(faults_prefix),
          fault_columns,
          [settings](Output& output) { faults(*settings, output); }};
}

}  // namespace rdmakit::ibfabricerr
