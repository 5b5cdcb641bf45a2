#include <memory>

#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/take_readings.hpp"
#include "report/fabric/check_report.hpp"
#include "source/settings/acknowledgements.hpp"

namespace rdmakit::ibfabricerr {
namespace {

struct CheckSettings {
  SourceOptions source;
  CriteriaOptions criteria;
  bool print_hosts = false;
  bool totals = false;
};

void check(const CheckSettings& settings, Output& output) {
  const SourceOptions& source = settings.source;
  require_one_baseline(source);
  require_one_source(source);
  if (settings.print_hosts && output.options().format != Format::table)
    throw UsageError("--print-hosts has its own format; leave out --format and --json");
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
  output.publish(settings.print_hosts ? troubled_hosts_report(verdict)
                                      : fabric_check_report(verdict, output.options().table.verbose));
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
      text_option("--state", "FILE",
                  "Judge the change since the last run with this file, and keep faults in it",
                  source.state_file),
      flag_option("--totals",
                  "Judge the counters' totals, even if the timer has a fresh history of this fabric",
                  settings->totals),
  };
  const Option print_hosts = flag_option(
      "--print-hosts", "Print only the hostlist of the hosts that have an open fault of their own",
      settings->print_hosts);
  return {"check",
          "What is wrong, on which cable, and what to do",
          baselines + settings->criteria.options() + Options{print_hosts, source.from_file_option()} +
              source.history_options() +
              Options{text_option("--until", "TIME", "The same as --at", source.at)} +
              settings->criteria.counters.options() + source.fabric.options(),
          std::string(fabric_check_prefix),
          fabric_finding_columns,
          [settings](Output& output) { check(*settings, output); },
          {{"dot", Format::dot}}};
}

}  // namespace rdmakit::ibfabricerr
