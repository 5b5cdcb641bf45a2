#include "ibfabricerr/commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "analysis/fabric/naming.hpp"
#include "analysis/fabric/port_lookup.hpp"
#include "analysis/fabric/totals.hpp"
#include "cli/fabric/fabric_session.hpp"
#include "report/fabric/check_report.hpp"
#include "report/fabric/exporter_compat.hpp"
#include "report/fabric/links_report.hpp"
#include "report/fabric/reset_report.hpp"
#include "report/fabric/snapshot_writer.hpp"
#include "report/fabric/sweep_report.hpp"
#include "source/saved/saved_fabric.hpp"
#include "source/settings/settings_files.hpp"
#include "store/state_file.hpp"

namespace rdmakit::ibfabricerr {
namespace {

/// The file behind --state, locked for the whole run.
class State {
 public:
  State(const std::string& path, const Output& output)
      : file_(path, std::string(FabricHistory::state_kind), FabricHistory::state_version) {
    existed_ = file_.load([this](const InputFile& file) { history_ = parse_fabric_state(file); },
                          [&](const std::string& warning) { output.warn(warning); });
  }

  FabricHistory* history() { return existed_ ? &history_ : nullptr; }

  FabricHistory advanced_by(const Fabric& sweep, bool from_file) const {
    // Either would look like a fabric-wide clear, and be counted twice.
    if (sweep.totals) throw UsageError("--state needs raw counters, and this snapshot holds totals");
    if (from_file && sweep.time && sweep.time < history_.last.time)
      throw UsageError("the snapshot is older than the state");
    return advance_history(history_, sweep);
  }

  void save(const FabricHistory& history) const {
    file_.save([&](JsonWriter& json) { write_fabric_state(json, history); });
  }

 private:
  StateFile file_;
  FabricHistory history_;
  bool existed_ = false;
};

Thresholds load_thresholds(const Settings& settings) {
  if (settings.threshold_file.empty()) return {};
  return parse_thresholds(read_text_file(settings.threshold_file, threshold_file_limit));
}

Fabric read_counters(FabricSession& session, const Settings& settings) {
  if (!settings.from_file.empty()) return session.load(settings.from_file);
  // infiniband-exporter's dashboards expect the details of ports that have errors.
  return session.sweep(settings.details           ? Details::all
                       : settings.exporter_compat ? Details::where_errors
                                                  : Details::none);
}

void check_options_of_check(const Settings& settings) {
  const std::array baselines{!settings.since.empty(), !settings.state_file.empty(),
                             settings.interval.has_value()};
  if (std::count(baselines.begin(), baselines.end(), true) > 1)
    throw UsageError("give only one of -i, --since and --state");
  if (settings.interval && !settings.from_file.empty()) {
    throw UsageError("-i needs a live fabric; compare two files with --from-file and --since");
  }
}

void check_same_fabric(const Fabric& saved, const Fabric& fabric) {
  const PortLookup in_saved(saved);
  const auto& nodes = fabric.nodes();
  if (!saved.whole || nodes.empty() || saved.nodes().empty()) return;
  if (std::none_of(nodes.begin(), nodes.end(),
                   [&](const FabricNode& node) { return in_saved.find(node) != nullptr; })) {
    throw UsageError(
        "the file to compare with has no node of this fabric; check its name, and the port that -C and -P "
        "choose");
  }
}

void check_comparable(const Fabric& baseline, const Fabric& fabric, const Settings& settings) {
  check_same_fabric(baseline, fabric);
  if (baseline.totals != fabric.totals) {
    throw UsageError(
        "totals from 'sweep --state' cannot be compared with raw counters; take the snapshot without "
        "--state");
  }
  if (!settings.from_file.empty() && fabric.time && fabric.time < baseline.time) {
    throw UsageError("{} is newer than {}; swap them", settings.since, settings.from_file);
  }
}

bool selects_any(const Fabric* fabric) {
  return fabric != nullptr && !listed_ports(*fabric).empty();
}

}  // namespace

void check(const Settings& settings, Output& output) {
  check_options_of_check(settings);
  FabricSession session(settings.fabric, output);
  const Thresholds thresholds = load_thresholds(settings);
  std::optional<Fabric> expected;
  if (!settings.expect.empty()) expected = session.load(settings.expect);
  std::optional<State> state;
  if (!settings.state_file.empty()) state.emplace(settings.state_file, output);

  std::optional<FabricHistory> earlier;
  if (!settings.since.empty()) earlier = {session.load(settings.since)};
  if (settings.interval) {
    const auto second_sweep = SteadyClock::now() + steady_duration(*settings.interval);
    earlier = {read_counters(session, settings)};
    if (!expected) require_a_match(earlier->last);
    std::this_thread::sleep_until(second_sweep);
  }
  Fabric fabric = read_counters(session, settings);
  if (earlier) check_comparable(earlier->last, fabric, settings);
  if (expected) check_same_fabric(*expected, fabric);

  FabricHistory* baseline = earlier ? &*earlier : state ? state->history() : nullptr;
  const FabricHistory next =
      state ? state->advanced_by(fabric, !settings.from_file.empty()) : FabricHistory();
  if (state && baseline != nullptr) session.name_and_select(baseline->last);
  suppress_counters(fabric, settings.suppressed);

  const FabricCheck check{fabric, baseline, expected ? &*expected : nullptr, thresholds};
  if (!selects_any(check.expected_cabling())) require_a_match(fabric);
  const std::vector<Finding> findings = check_fabric(check);
  output.publish(fabric_check_report(check, findings));
  // Findings are out before the state forgets them, so a crash repeats them rather than losing them.
  output.finish();
  if (state) state->save(next);
}

void sweep(const Settings& settings, Output& output) {
  if (settings.exporter_compat) {
    if (!output.options().metrics()) throw UsageError("--compat needs --format prometheus or openmetrics");
    output.set_metric_prefix(std::string(exporter_metric_prefix));
  }
  FabricSession session(settings.fabric, output);
  const Thresholds thresholds = load_thresholds(settings);
  std::optional<State> state;
  if (!settings.state_file.empty()) state.emplace(settings.state_file, output);

  const auto start = SteadyClock::now();
  Fabric fabric = read_counters(session, settings);
  const auto sweep_time =
      settings.from_file.empty() ? std::optional<Seconds>(SteadyClock::now() - start) : std::nullopt;
  require_a_match(fabric);
  if (state) {
    // The state is safe before a total is out, so no crash can make a published total fall.
    const FabricHistory next = state->advanced_by(fabric, !settings.from_file.empty());
    state->save(next);
    apply_totals(fabric, next);
  }
  suppress_counters(fabric, settings.suppressed);

  Report report = sweep_report(fabric, thresholds);
  if (settings.exporter_compat) {
    report.metrics = [&](MetricWriter& metrics) { write_exporter_metrics(metrics, fabric, sweep_time); };
  }
  output.publish(report);
}

void links(const Settings& settings, Output& output) {
  FabricSession session(settings.fabric, output);
  const Fabric fabric = settings.from_file.empty() ? session.topology() : session.load(settings.from_file);
  require_a_match(fabric);
  output.publish(links_report(fabric));
}

void reset(const Settings& settings, Output& output) {
  const bool selects = !settings.fabric.selection.everything();
  if (!selects && !settings.all && !settings.reset_scope.saturated_only) {
    throw UsageError("say what to reset: --nodes, -G, --switch, --ca, --router, --saturated or --all");
  }
  if (selects && settings.all) throw UsageError("give either --all or a selection");
  if (!settings.yes && !settings.dry_run) {
    throw UsageError(
        "this clears counters that other monitors read too; add --yes, or --dry-run to see what it would "
        "clear");
  }
  FabricSession session(settings.fabric, output);
  Fabric fabric = read_counters(session, settings);
  require_a_match(fabric);
  suppress_counters(fabric, settings.suppressed);
  const ResetPlan plan = plan_reset(fabric, settings.reset_scope);
  // The Sets get no deadline: one that is cut short would leave nobody knowing what was cleared.
  const auto failed =
      session.live().clear(fabric, settings.dry_run ? ResetPlan() : plan, settings.fabric.mad);
  const Report report = reset_report(fabric, plan, failed, settings.dry_run);
  try {
    output.publish(report);
    output.finish();
  } catch (const Failure&) {
    // These values exist nowhere else any more.
    Sink standard_error(STDERR_FILENO, "standard error");
    write_csv(standard_error, report.table(), {});
    standard_error.flush();
    throw;
  }
}

}  // namespace rdmakit::ibfabricerr
