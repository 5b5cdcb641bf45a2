#include <algorithm>
#include <memory>

#include "cli/fabric/sources.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/take_readings.hpp"
#include "report/fabric/path_report.hpp"

namespace rdmakit::ibfabricerr {
namespace {

struct PathSettings {
  SourceOptions source;
  PhyOptions physical;
  PortFilter::PathEnds ends;
};

void path(const PathSettings& settings, Output& output) {
  require_one_baseline(settings.source);
  require_one_source(settings.source);
  Criteria criteria({.physical = settings.physical}, settings.source.fabric, true, output);
  criteria.plan.managers = false;
  criteria.plan.partitions = false;
  criteria.plan.ports = {.reach = Reach::static_routes, .path = settings.ends};
  Readings readings = take_readings(settings.source, criteria, output);
  require_every_match(readings.sweep);
  if (!readings.sweep.tables) {
    readings.sweep.tables = std::make_shared<const ForwardingTables>();
    readings.problems.push_back(
        {"that sweep has no routes, which only 'record --routes' stores; 'check --history FILE --nodes "
         "FROM,TO --paths' judges every cable that they may have used"});
  }
  const std::vector<TracedPath> paths = trace_paths(readings.sweep);
  if (paths.empty()) {
    const bool is_same = readings.sweep.routed.some.at(0).is_same_as(readings.sweep.routed.others.at(0));
    throw UsageError("{} and {} are {}", settings.ends.from, settings.ends.to,
                     is_same ? "the same port" : "on different subnets or planes");
  }
  // The paths themselves show how a route fails, so only their cables are judged.
  readings.sweep.tables.reset();
  FabricVerdict verdict = criteria.check(readings);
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
      settings->physical.none_option(),
      settings->source.since_option(),
  };
  return {"path",
          "Each hop between two nodes, there and back, with its errors",
          own + settings->source.history_options() + settings->source.fabric.access_options(),
          std::string(path_metric_prefix),
          path_columns,
          [settings](Output& output) { path(*settings, output); }};
}

}  // namespace rdmakit::ibfabricerr
