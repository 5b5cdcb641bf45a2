#include <algorithm>
#include <memory>

#include "cli/fabric/sources.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/readings.hpp"
#include "report/fabric/path_report.hpp"

namespace rdmakit::ibfabricerr {
namespace {

struct PathSettings {
  SourceOptions source;
  PortFilter::PathEnds ends;
};

void path(const PathSettings& settings, Output& output) {
  require_one_baseline(settings.source);
  ReadPlan plan = plan_for(settings.source.fabric, Data::counters, output);
  plan.ports = {.reach = Reach::static_routes, .path = settings.ends};
  Readings readings = take_readings(settings.source, plan, output);
  require_every_match(readings.sweep);
  const std::vector<TracedPath> paths = trace_paths(readings.sweep);
  if (paths.empty()) throw UsageError("{} and {} are the same port", settings.ends.from, settings.ends.to);
  // The paths themselves show how a route fails, so only their cables are judged.
  readings.sweep.tables.reset();
  FabricVerdict verdict = check_fabric({readings.sweep, readings.baseline ? &*readings.baseline : nullptr});
  if (std::ranges::any_of(paths, [](const TracedPath& each) { return each.trace.is_broken(); }))
    std::erase_if(verdict.findings,
                  [](const Finding& finding) { return finding.rule->follows_from(Cause::broken_route); });
  output.publish(path_report(verdict, paths, output.options().table.verbose));
}

}  // namespace

Command path_command() {
  const auto settings = std::make_shared<PathSettings>();
  const Options own{
      argument("FROM", "A host, an adapter or a switch: its name, its GUID or lid:N", settings->ends.from),
      argument("TO", "The other end, likewise", settings->ends.to),
      settings->source.interval_option(),
      text_option("--since", "SNAPSHOT",
                  "Judge the change since this output of sweep --json, ibdiagnet or ibqueryerrors",
                  settings->source.since),
  };
  return {"path",
          "Each hop between two nodes, there and back, with its errors",
          own + settings->source.fabric.access_options(),
          std::string(path_metric_prefix),
          path_columns,
          [settings](Output& output) { path(*settings, output); }};
}

}  // namespace rdmakit::ibfabricerr
