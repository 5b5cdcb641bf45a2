#include "analysis/fabric/check.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/sweeps.hpp"
#include "report/fabric/path_report.hpp"

namespace rdmakit::ibfabricerr {

void path(const Settings& settings, Output& output) {
  require_one_baseline(settings);
  Plan plan = plan_for(settings.fabric, Data::counters, output);
  plan.ports = {.reach = Reach::static_routes, .path = settings.path};
  auto [baseline, sweep] = read_sweeps(settings, plan, output);
  require_every_match(sweep);
  const std::vector<TracedPath> paths = trace_paths(sweep);
  if (paths.empty()) throw UsageError("{} and {} are the same port", settings.path.from, settings.path.to);
  // The paths themselves show how a route fails, so only their cables are judged.
  sweep.tables.reset();
  const FabricCheck check{sweep, baseline ? &*baseline : nullptr};
  FabricFindings findings = check_fabric(check);
  // Counters are fetched along the same routes.
  if (std::any_of(paths.begin(), paths.end(), [](const TracedPath& each) { return each.trace.is_broken(); }))
    std::erase_if(findings, [](const FabricFinding& finding) { return finding.is(FabricRule::unread_node); });
  output.publish(path_report(check, paths, findings, output.options().table.verbose));
}

}  // namespace rdmakit::ibfabricerr
