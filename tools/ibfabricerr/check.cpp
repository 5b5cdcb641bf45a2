#include <algorithm>
#include <thread>

#include "analysis/fabric/acknowledge.hpp"
#include "analysis/fabric/comparable.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/inputs.hpp"
#include "report/fabric/check_report.hpp"
#include "source/settings/acknowledgements.hpp"

namespace rdmakit::ibfabricerr {
namespace {

void require_one_baseline(const Settings& settings) {
  const std::array baselines{!settings.since.empty(), !settings.state_file.empty(),
                             settings.interval.has_value()};
  if (std::count(baselines.begin(), baselines.end(), true) > 1)
    throw UsageError("give only one of -i, --since and --state");
  if (settings.interval && !settings.from_file.empty()) {
    throw UsageError("-i needs a live fabric; compare two files with --from-file and --since");
  }
}

void require_comparable(const Sweep& baseline, const Sweep& sweep, const Settings& settings) {
  require_same_fabric(baseline, settings.since, sweep);
  if (baseline.totals != sweep.totals) {
    throw UsageError(
        "totals from 'sweep --state' cannot be compared with raw counters; take the snapshot without "
        "--state");
  }
  if (!settings.from_file.empty() && sweep.counter_time() && sweep.counter_time() < baseline.counter_time()) {
    throw UsageError("{} is newer than {}; swap them", settings.since, settings.from_file);
  }
}

}  // namespace

void check(const Settings& settings, Output& output) {
  require_one_baseline(settings);
  if (settings.print_hosts && output.options().format != Format::table)
    throw UsageError("--print-hosts has its own format; leave out --format and --json");
  const Warn warn = [&](const std::string& text) { output.warn(text); };
  const auto known_faults = load_acknowledgements(settings.acknowledged, warn);
  const Plan plan = counter_plan(settings, output);
  const Thresholds thresholds = load_thresholds(settings);
  const auto read_file = [&](const std::string& path) {
    return path.empty() ? std::nullopt
                        : std::optional(open_source(path, settings.fabric, output)->read(plan));
  };
  const std::optional<Sweep> expected = read_file(settings.expect);
  std::optional<KeptState> state;
  if (!settings.state_file.empty()) state.emplace(settings, output);
  std::optional<Sweep> baseline = read_file(settings.since);

  const auto source = open_source(settings.from_file, settings.fabric, output);
  if (settings.interval) {
    const auto second_sweep = SteadyClock::now() + steady_duration(*settings.interval);
    baseline = source->read(plan);
    if (!expected) require_a_match(*baseline);
    std::this_thread::sleep_until(second_sweep);
  }
  const Sweep sweep = source->read(plan);
  if (!settings.since.empty()) require_comparable(*baseline, sweep, settings);
  if (expected) require_same_fabric(*expected, settings.expect, sweep);

  const FabricState next = state ? state->advanced_by(sweep) : FabricState();
  if (state && state->last() != nullptr) baseline = as_planned(*state->last(), plan);

  const FabricCheck check{sweep, baseline ? &*baseline : nullptr, expected ? &*expected : nullptr, thresholds,
                          settings.suppressed};
  if (check.expected_cabling() == nullptr || check.expected_cabling()->selected.empty())
    require_a_match(sweep);
  FabricFindings findings = apply_rules(check);
  acknowledge(findings, check, known_faults, warn);
  findings = group_by_cause(std::move(findings));
  output.publish(settings.print_hosts ? troubled_hosts_report(sweep, findings)
                                      : fabric_check_report(check, findings, output.options().table.verbose));
  // Findings are out before the state forgets them, so a crash repeats them rather than losing them.
  output.finish();
  if (state) state->save(next);
}

}  // namespace rdmakit::ibfabricerr
