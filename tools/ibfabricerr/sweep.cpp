#include "analysis/fabric/totals.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/inputs.hpp"
#include "ibfabricerr/past.hpp"
#include "report/fabric/exporter_compat.hpp"
#include "report/fabric/links_report.hpp"
#include "report/fabric/sweep_report.hpp"
#include "store/fabric/snapshot.hpp"

namespace rdmakit::ibfabricerr {

void sweep(const Settings& settings, Output& output) {
  if (settings.exporter_compat) {
    if (!output.options().metrics()) throw UsageError("--compat needs --format prometheus or openmetrics");
    output.set_metric_prefix(std::string(exporter_metric_prefix));
  }
  Plan plan = counter_plan(settings, output);
  plan.managers = true;
  const Thresholds thresholds = load_thresholds(settings);
  require_one_source(settings);
  std::optional<KeptState> state;
  if (!settings.state_file.empty()) state.emplace(settings, output);

  const auto start = SteadyClock::now();
  Sweep now = read_one_sweep(settings, plan, output);
  const auto sweep_time = !now.host ? std::optional<Seconds>(SteadyClock::now() - start) : std::nullopt;
  require_a_match(now);
  if (state) {
    // The state is safe before a total is out, so no crash can make a published total fall.
    const FabricState next = state->advanced_by(now);
    state->save(next);
    apply_totals(now, next);
  }
  suppress_counters(now, settings.suppressed);

  Report report = sweep_report(now, thresholds);
  report.json = [&](JsonWriter& json) { write_snapshot(json, now); };
  if (settings.exporter_compat) {
    report.metrics = [&](MetricWriter& metrics) { write_exporter_metrics(metrics, now, sweep_time); };
  }
  output.publish(report);
}

void links(const Settings& settings, Output& output) {
  const Plan plan = plan_for(settings.fabric, Data::cabling, output);
  const Sweep now = read_one_sweep(settings, plan, output);
  require_a_match(now);
  output.publish(links_report(now));
}

}  // namespace rdmakit::ibfabricerr
