#include "ibfabricerr/sweeps.hpp"

#include <algorithm>
#include <thread>

#include "analysis/fabric/comparable.hpp"
#include "cli/fabric/sources.hpp"

namespace rdmakit::ibfabricerr {
namespace {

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

Sweep read_what_is_possible(Source& source, const Plan& plan) {
  try {
    return source.read(plan);
  } catch (const InactivePort& error) {
    Plan cabling = plan;
    cabling.data = Data::cabling;
    cabling.vendor = VendorData::none;
    Sweep sweep = source.read(cabling);
    sweep.gaps.push_back({.reason = error.what()});
    return sweep;
  }
}

void require_one_baseline(const Settings& settings) {
  const std::array baselines{!settings.since.empty(), !settings.state_file.empty(),
                             settings.interval.has_value()};
  if (std::count(baselines.begin(), baselines.end(), true) > 1)
    throw UsageError("give only one of -i, --since and --state");
  if (settings.interval && !settings.from_file.empty()) {
    throw UsageError("-i needs a live fabric; compare two files with --from-file and --since");
  }
}

Sweeps read_sweeps(const Settings& settings, const Plan& plan, const Output& output) {
  Sweeps sweeps;
  if (!settings.since.empty())
    sweeps.baseline = open_source(settings.since, settings.fabric, output)->read(plan);
  const auto source = open_source(settings.from_file, settings.fabric, output);
  if (settings.interval) {
    const auto second_sweep = SteadyClock::now() + steady_duration(*settings.interval);
    sweeps.baseline = read_what_is_possible(*source, plan);
    if (settings.expect.empty()) require_a_match(*sweeps.baseline);
    std::this_thread::sleep_until(second_sweep);
  }
  sweeps.now = read_what_is_possible(*source, plan);
  if (!settings.since.empty()) require_comparable(*sweeps.baseline, sweeps.now, settings);
  return sweeps;
}

}  // namespace rdmakit::ibfabricerr
