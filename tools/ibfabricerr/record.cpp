#include <future>

#include <memory>

#include "analysis/counters/totals.hpp"
#include "base/text.hpp"
#include "cli/typed_values.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/criteria.hpp"
#include "ibfabricerr/recorder.hpp"
#include "ibfabricerr/textfile.hpp"
#include "report/fabric/check_report.hpp"
#include "report/fabric/nodes_report.hpp"
#include "report/fabric/phy_report.hpp"
#include "report/fabric/sweep_report.hpp"

namespace rdmakit::ibfabricerr {
namespace {

constexpr std::string_view record_prefix = "ibfabric_record";

struct RecordSettings {
  SourceOptions source;
  StoreOptions store;
  CriteriaOptions criteria;
  std::string textfile_directory;
};

/// The files for node_exporter.
struct Textfiles {
  Textfiles(const std::string& directory, bool with_phy)
      : findings(directory, "rdmakit-fabric-check.prom", fabric_check_prefix),
        counters(directory, "rdmakit-fabric.prom", sweep_prefix),
        phy(with_phy ? directory : "", "rdmakit-fabric-phy.prom", phy_metric_prefix),
        nodes(with_phy ? directory : "", "rdmakit-fabric-nodes.prom", nodes_metric_prefix) {}

  Textfile findings;
  Textfile counters;
  Textfile phy;
  Textfile nodes;
};

/// Writing every counter takes as long as storing and checking, so it goes on beside them.
std::future<void> stage_counters(Textfile& file, Sweep sweep, std::shared_ptr<const FabricState> state,
                                 const Criteria& criteria, CounterSet suppressed) {
  return std::async(std::launch::async, [&file, &criteria, suppressed, raw = std::move(sweep),
                                         after = std::move(state)]() mutable {
    Sweep totals = as_planned(std::move(raw), criteria.plan);
    apply_totals(totals, *after);
    suppress_counters(totals, suppressed);
    file.stage(sweep_report(totals, criteria.thresholds));
  });
}

FabricVerdict check_stored(const Criteria& criteria, const Readings& readings) {
  try {
    return criteria.check(readings);
  } catch (const Error&) {
    readings.history->commit();  // A selection that matches nothing must not cost the history a sweep.
    throw;
  }
}

/// Findings are out before the history forgets them, and a total is safe before it is out.
void publish(const FabricVerdict& verdict, const Readings& readings, Textfiles& files,
             std::future<void>& staging_counters, Output& output) {
  const bool verbose = output.options().table.verbose;
  Report report = fabric_check_report(verdict, verbose, record_prefix);
  // A timer's log should hold only what needs attention.
  if (files.findings && !report.failed_check && !verbose) report.prose = [](Page&) {};
  if (files.findings) files.findings.stage(fabric_check_report(verdict));
  files.findings.publish();
  output.publish(report);
  readings.history->commit();
  if (staging_counters.valid()) staging_counters.get();
  files.counters.publish();
  if (files.phy) files.phy.stage(phy_report(readings.sweep));
  files.phy.publish();
  if (files.nodes) files.nodes.stage(nodes_report(readings.sweep));
  files.nodes.publish();
}

void record(const RecordSettings& settings, Output& output) {
  if (settings.source.history.empty()) throw UsageError("record needs --history FILE");
  Textfiles files(settings.textfile_directory, settings.criteria.phy);
  const Criteria criteria(settings.criteria, settings.source.fabric, settings.source.from_file.empty(),
                          output);
  std::future<void> staging_counters;
  const auto on_totals = [&](const Sweep& sweep, std::shared_ptr<const FabricState> state) {
    if (files.counters)
      staging_counters = stage_counters(files.counters, sweep, std::move(state), criteria,
                                        settings.criteria.counters.suppressed);
  };

  const Readings readings = store_sweep(settings.source, settings.store, criteria.plan, output, on_totals);
  const FabricVerdict verdict = check_stored(criteria, readings);
  publish(verdict, readings, files, staging_counters, output);
}

}  // namespace

Command record_command() {
  const auto settings = std::make_shared<RecordSettings>();
  const auto set_size = [&store = settings->store](const std::string& text) {
    constexpr uint64_t smallest = 128 * uint64_t{1024};
    store.history_size = parse_size(text);
    if (store.history_size < smallest) throw UsageError("{} is less than the least, 128K", excerpt(text));
  };
  const Options own{
      text_option("--history", "FILE", "The file to add the sweep to, which is created if need be",
                  settings->source.history),
      {"--history-size", "SIZE",
       "Keep it under this size, by dropping old traffic counters first (default 1G)", set_size},
      text_option("--textfile-dir", "DIR",
                  "Also write the findings and the counters as metrics for node_exporter",
                  settings->textfile_directory),
      text_option("--import-state", "FILE",
                  "Start a new history from the totals in this file of sweep --state, if it exists",
                  settings->store.state_to_import),
      flag_option("--rediscover", "Ask about every cable, even those whose counters show no change",
                  settings->store.rediscover),
      text_option("--from-file", "SNAPSHOT", "Store this sweep, under its own time, instead of the fabric's",
                  settings->source.from_file),
  };
  return {"record",
          "Store a sweep in a history, and judge the change; for a timer",
          own + settings->criteria.options() + settings->criteria.counters.options() +
              settings->source.fabric.options(),
          std::string(record_prefix),
          fabric_finding_columns,
          [settings](Output& output) { record(*settings, output); }};
}

}  // namespace rdmakit::ibfabricerr
