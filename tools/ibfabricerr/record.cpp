#include <future>

#include <memory>

#include "analysis/counters/totals.hpp"
#include "base/text.hpp"
#include "cli/typed_values.hpp"
#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/criteria.hpp"
#include "ibfabricerr/known_places.hpp"
#include "ibfabricerr/recorder.hpp"
#include "ibfabricerr/stored_faults.hpp"
#include "ibfabricerr/textfile.hpp"
#include "report/fabric/check_report.hpp"
#include "report/fabric/nodes_report.hpp"
#include "report/fabric/phy_report.hpp"
#include "report/fabric/sweep_report.hpp"
#include "report/finding_metrics.hpp"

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
  void open(const std::string& directory, bool with_phy) {
    if (directory.empty()) return;
    findings.open(directory, "rdmakit-fabric-check.prom", fabric_check_prefix);
    counters.open(directory, "rdmakit-fabric.prom", sweep_prefix);
    const auto open_or_retire = [&](Textfile& file, std::string_view name, std::string_view prefix) {
      with_phy ? file.open(directory, name, prefix) : Textfile::retire(directory, name);
    };
    open_or_retire(phy, "rdmakit-fabric-phy.prom", phy_metric_prefix);
    open_or_retire(nodes, "rdmakit-fabric-nodes.prom", nodes_metric_prefix);
  }

  Textfile findings;
  Textfile counters;
  Textfile phy;
  Textfile nodes;
};

/// Writing every counter takes as long as storing and checking, so it goes on beside them.
std::future<void> stage_counters(Textfile& file, std::shared_ptr<const Sweep> sweep,
                                 std::shared_ptr<const FabricState> state, const Criteria& criteria,
                                 CounterSet suppressed) {
  return std::async(std::launch::async,
                    [&file, &criteria, suppressed, raw = std::move(sweep), after = std::move(state)] {
                      Sweep totals = as_planned(*raw, criteria.plan);
                      apply_totals(totals, *after);
                      suppress_counters(totals, suppressed);
                      file.stage(sweep_report(totals, criteria.thresholds));
                    });
}

/// A run that fails has repaired nothing, so the alerts of open faults must go on.
Output::Metrics stored_open_faults(const std::string& path, const Criteria& criteria) {
  return [&path, &criteria](MetricWriter& metrics) {
    Faults faults;
    Setbacks().attempt([&] {
      const auto history = std::make_shared<History>(path, Database::Access::read);
      if (const auto latest = history->latest()) {
        faults = faults_after(history, *latest, latest->id, criteria).book.faults;
        keep_selected(faults, criteria.plan, [&] { return history->state_after(*latest).last; }, {});
      }
    });
    lasting_metrics(std::move(faults), fabric_check_prefix)(metrics);
  };
}

void write_log(Report report, bool is_timer, Output& output) {
  if (is_timer && report.news) {
    report.prose = report.news;
    report.is_verdict = false;
  }
  output.publish(report);
}

void record(const RecordSettings& settings, Output& output) {
  const SourceOptions& source = settings.source;
  if (source.history.empty()) throw UsageError("record needs --history FILE");
  Setbacks setbacks;
  std::optional<Criteria> criteria;  // The files may need it to the last.
  Textfiles files;
  setbacks.attempt([&] { files.open(settings.textfile_directory, settings.criteria.physical.all); });
  criteria.emplace(settings.criteria, source.fabric, source.from_files.empty(), output, &setbacks);
  files.findings.keep_on_failure(stored_open_faults(source.history, *criteria));
  std::future<void> staging_counters;
  const OnTotals on_totals = [&](std::shared_ptr<const Sweep> sweep,
                                 std::shared_ptr<const FabricState> state) {
    if (files.counters && !staging_counters.valid())
      staging_counters = stage_counters(files.counters, std::move(sweep), std::move(state), *criteria,
                                        settings.criteria.counters.suppressed);
  };
  Recording recording = record_sweep(source, settings.store, *criteria, setbacks, output, on_totals);

  // A history holds the whole fabric. A selection narrows only what is reported.
  std::optional<Readings> selected;
  if (!criteria->plan.ports.everything()) selected = recording.readings->narrowed(criteria->plan);
  const FabricVerdict verdict = selected ? criteria->check(*selected) : std::move(recording.verdict);
  const Sweep& sweep = verdict.evidence().sweep;
  const bool verbose = output.options().table.verbose;
  const Report report = fabric_check_report(verdict, verbose);
  setbacks.attempt([&] {
    files.findings.stage(report);
    files.findings.publish();
    if (staging_counters.valid()) staging_counters.get();
    // A total is safe before it is out.
    if (recording.is_stored) files.counters.publish();
    if (files.phy) files.phy.stage(phy_report(sweep));
    files.phy.publish();
    if (files.nodes) files.nodes.stage(nodes_report(sweep));
    files.nodes.publish();
  });
  const bool is_timer = !settings.textfile_directory.empty() && !verbose;
  output.skip_problems(setbacks.problems());
  if (is_timer) output.skip_problems(recording.earlier_problems);
  write_log(output.options().metrics() ? fabric_check_report(verdict, verbose, record_prefix) : report,
            is_timer, output);
  output.finish();
  setbacks.raise(output);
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
      rare(text_option("--import-state", "FILE",
                       "Start a new history from the totals in this file of sweep --state, if it exists",
                       settings->store.state_to_import)),
      rare(flag_option("--rediscover", "Ask about every cable, even those whose counters show no change",
                       settings->store.rediscover)),
      repeated_option(
          "--from-file", "SNAPSHOT",
          "Store this sweep, under its own time, instead of the fabric's; give one for each subnet",
          settings->source.from_files),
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
