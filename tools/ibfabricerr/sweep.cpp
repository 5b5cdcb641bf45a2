#include <algorithm>
#include <memory>

#include "analysis/counters/totals.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/take_readings.hpp"
#include "report/fabric/exporter_compat.hpp"
#include "report/fabric/sweep_report.hpp"
#include "store/fabric/snapshot.hpp"

namespace rdmakit::ibfabricerr {
namespace {

struct SweepSettings {
  SourceOptions source;
  CounterOptions counters;
  PhyOptions physical;
  bool exporter_compat = false;
};

void sweep(const SweepSettings& settings, Output& output) {
  Data data = settings.counters.data();
  if (settings.exporter_compat) {
    if (!output.options().metrics()) throw UsageError("--compat needs --format prometheus or openmetrics");
    output.set_metric_prefix(std::string(exporter_metric_prefix));
    // infiniband-exporter's dashboards expect the details of ports that have errors.
    data = std::max(data, Data::details_of_errors);
  }
  ReadPlan plan = plan_for(settings.source.fabric, data, output);
  plan.managers = true;
  // Only a snapshot has room for these readings.
  if (output.options().format == Format::json) {
    settings.physical.apply_to(plan, settings.source.is_live());
    plan.partitions = true;
  } else if (settings.physical.all) {
    throw UsageError("sweep --phy needs --json; 'ibfabricerr phy' gives these readings in other formats");
  }
  const Thresholds thresholds = settings.counters.load_thresholds();
  require_one_source(settings.source);
  std::optional<KeptState> state;
  if (!settings.source.state_file.empty()) state.emplace(settings.source, output);

  const auto start = SteadyClock::now();
  Sweep now = read_one_sweep(settings.source, plan, output);
  const auto sweep_time = !now.host ? std::optional<Seconds>(SteadyClock::now() - start) : std::nullopt;
  require_a_match(now);
  if (state) {
    // The state is safe before a total is out, so no crash can make a published total fall.
    state->let_follow(now);
    const FabricState& next = state->advance(now);
    state->save();
    apply_totals(now, next);
  }
  suppress_counters(now, settings.counters.suppressed);

  Report report = sweep_report(now, thresholds);
  report.json = [&](JsonWriter& json) { write_snapshot(json, now); };
  if (settings.exporter_compat) {
    report.metrics = [&](MetricWriter& metrics) { write_exporter_metrics(metrics, now, sweep_time); };
  }
  output.publish(report);
}

}  // namespace

Command sweep_command() {
  const auto settings = std::make_shared<SweepSettings>();
  SourceOptions& source = settings->source;
  const Options own{
      text_option("--state", "FILE", "Give totals that keep rising when others clear a counter",
                  source.state_file),
      choice_option("--compat", "NAME", "Use the metric names of another exporter", settings->exporter_compat,
                    {{"infiniband-exporter", true}}),
      settings->counters.threshold_option(),
      source.from_file_option(),
  };
  return {"sweep",
          "Every counter of every port; its JSON is a snapshot",
          own + settings->physical.options() + source.history_options() + settings->counters.options() +
              source.fabric.options(),
          std::string(sweep_prefix),
          sweep_columns,
          [settings](Output& output) { sweep(*settings, output); }};
}

}  // namespace rdmakit::ibfabricerr
