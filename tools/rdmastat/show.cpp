#include "base/text.hpp"
#include "cli/host_options.hpp"
#include "rdmastat/commands.hpp"
#include "report/host/compat_metrics.hpp"
#include "report/host/counters_report.hpp"
#include "source/host/netlink_counters.hpp"

namespace rdmakit::rdmastat {
namespace {

struct ShowSettings {
  ReadOptions reading;
  bool row_per_counter = false;
  bool queue_counters = false;
  std::optional<HostExporter> compat;
};

void show(const ShowSettings& settings, Output& output) {
  const ReadOptions& reading = settings.reading;
  const auto& compat = settings.compat;
  if (compat) {
    if (!output.options().metrics()) throw UsageError("--compat needs --format prometheus or openmetrics");
    output.set_metric_prefix(std::string(compat->scrape_prefix));
  }
  const auto wanted = [&](CounterGroup group, const std::string& name) {
    return reading.selects_counter(group, name) && (!compat || compat->exports(group, name));
  };
  HostReadPlan plan{.counters = wanted};
  if (!compat)
    plan.ethernet = reading.ethernet_plan(
        [&](const std::string& name) { return settings.queue_counters || !is_per_queue(name); });
  const HostSnapshot host = read_selection(reading, std::move(plan));

  const bool chose_counters = !reading.counter_globs.empty();
  Report report =
      counters_report(host, {settings.row_per_counter, output.options().table.verbose || chose_counters,
                             chose_counters || settings.queue_counters});
  if (compat) report.metrics = [&](MetricWriter& metrics) { compat->write(metrics, host); };
  explain_netlink_counters(host.devices, report.notes, report.problems);
  output.publish(report);
  for (const std::string& glob : reading.unmatched_counter_globs(host))
    output.warn(fmt::format("no counter matches {}; -v without --counters lists them all", excerpt(glob)));
}

}  // namespace

Command show_command(std::optional<Seconds>& every) {
  const auto settings = std::make_shared<ShowSettings>();
  std::vector<std::pair<std::string, HostExporter>> exporters;
  for (const HostExporter& exporter : {node_exporter(), amazon_efa_exporter()}) {
    exporters.emplace_back(exporter.name, exporter);
  }
  return {
      "show",
      "State, traffic and errors of each port; with -v, every counter",
      reading_options(settings->reading) +
          Options{counters_option(settings->reading),
                  flag_option("--queue-counters", "Also keep ethtool's counters of each queue",
                              settings->queue_counters),
                  flag_option("--by-counter", "Give tables and CSV a row per counter, not per port",
                              settings->row_per_counter),
                  choice_option("--compat", "NAME", "Emit a replaced exporter's metrics instead of rdma_*",
                                settings->compat, std::move(exporters)),
                  every_option(every)},
      "rdma",
      [settings] { return counters_columns({settings->row_per_counter}); },
      [settings](Output& output) { show(*settings, output); }};
}

}  // namespace rdmakit::rdmastat
