#include <memory>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/stored_faults.hpp"
#include "ibfabricerr/take_readings.hpp"
#include "report/fabric/check_page.hpp"
#include "report/fabric/check_report.hpp"
#include "report/findings_page.hpp"
#include "source/settings/acknowledgements.hpp"

namespace rdmakit::ibfabricerr {
namespace {

struct CheckSettings {
  SourceOptions source;
  CriteriaOptions criteria;
  bool print_hosts = false;
  bool totals = false;
};

/// Those of the span that was asked for, or else of the last week.
std::optional<FaultTimes> faults_over_time(const Readings& readings, const FabricVerdict& verdict,
                                           const Criteria& criteria) {
  constexpr std::chrono::days one_week{7};
  if (!readings.history || !readings.book || !readings.sweep.time) return std::nullopt;
  const WallTime until = *readings.sweep.time;
  const WallTime from = readings.span ? readings.span->from : until - one_week;
  const auto last = readings.history->at_or_before(until);
  auto first = readings.history->at_or_before(from);
  if (!first) first = readings.history->earliest();
  if (!first || !last || first->id > last->id) return std::nullopt;
  const StoredFaults stored = faults_after(readings.history, *last, first->id, criteria);
  FaultTimes times{{std::max({from, first->time, stored.known_from.value_or(from)}), until},
                   static_cast<uint64_t>(last->id - first->id + 1)};
  // The check's own book may have seen one sweep more.
  std::map<uint64_t, const Fault*> by_id;
  for (const FaultBook* book : {&stored.book, verdict.book}) {
    for (const Fault* fault : verdict.scope.faults_of(*book)) by_id[fault->id] = fault;
  }
  for (const auto& [id, fault] : by_id) {
    if (fault->closed.value_or(until) >= times.span.from) times.faults.push_back(*fault);
  }
  return times;
}

CheckCircumstances circumstances_of(const SourceOptions& source, const Readings& readings,
                                    const FabricVerdict& verdict, const Criteria& criteria) {
  std::vector<std::string> files = source.from_files;
  std::ranges::replace(files, std::string("-"), std::string("standard input"));
  const PortFilter& ports = source.fabric.ports;
  return {source.history.empty() ? join(files, ", ") : source.history,
          ports.everything() ? ""
                             : fmt::format("{}, and not the whole fabric",
                                           ports.names.empty() ? "Some ports" : short_hostlist(ports.names)),
          faults_over_time(readings, verdict, criteria)};
}

void check(const CheckSettings& settings, Output& output) {
  const SourceOptions& source = settings.source;
  require_one_baseline(source);
  require_one_source(source);
  if (settings.print_hosts) output.refuse_formats("--print-hosts");
  const bool is_bare =
      source.is_live() && source.since.empty() && source.state_file.empty() && !source.interval;
  if (settings.totals && !is_bare)
    throw UsageError("--totals is for a live fabric, without another baseline");
  Criteria criteria(settings.criteria, source.fabric, source.is_live(), output);
  // Only a run that saves its faults can note when it first read an entry.
  if (source.state_file.empty())
    criteria.known_faults = dated_by_file(std::move(criteria.known_faults), settings.criteria.acknowledged);
  const Readings readings = is_bare && !settings.totals
                                ? take_readings_after_timer(source, criteria, output, settings.print_hosts)
                                : take_readings(source, criteria, output, !settings.criteria.expect.empty());
  const FabricVerdict verdict = criteria.check(readings);
  const bool verbose = output.options().table.verbose;
  Report report =
      settings.print_hosts ? troubled_hosts_report(verdict) : fabric_check_report(verdict, verbose);
  report.html = as_web_page([&] {
    return check_document(verdict, circumstances_of(source, readings, verdict, criteria), verbose);
  });
  output.publish(report);
  output.finish();
  if (readings.state) readings.state->save();
}

}  // namespace

Command check_command() {
  const auto settings = std::make_shared<CheckSettings>();
  SourceOptions& source = settings->source;
  const Options baselines{
      source.interval_option(),
      source.since_option(),
      rare(text_option("--state", "FILE",
                       "Judge the change since the last run with this file, and keep faults in it",
                       source.state_file)),
      rare(flag_option("--totals",
                       "Judge the counters' totals, even if the timer has a fresh history of this fabric",
                       settings->totals)),
  };
  const Option print_hosts = flag_option(
      "--print-hosts", "Print only the hostlist of the hosts that have an open fault of their own",
      settings->print_hosts);
  return {"check",
          "What is wrong, on which cable, and what to do",
          baselines + settings->criteria.options() + Options{print_hosts, source.from_file_option()} +
              source.history_options() +
              Options{rare(text_option("--until", "TIME", "The same as --at", source.at))} +
              settings->criteria.counters.options() + source.fabric.options(),
          std::string(fabric_check_prefix),
          fabric_finding_columns,
          [settings](Output& output) { check(*settings, output); },
          {{"dot", Format::dot}, {"html", Format::html}}};
}

}  // namespace rdmakit::ibfabricerr
