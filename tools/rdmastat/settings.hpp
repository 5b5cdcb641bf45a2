#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/host/judged_host.hpp"
#include "cli/option.hpp"
#include "report/host/compat_metrics.hpp"
#include "source/host/host_reader.hpp"

namespace rdmakit::rdmastat {

/// What the command line asks for.
struct Settings {
  std::string sysroot;
  PortSelection selection;
  Seconds timeout = default_device_timeout;
  std::vector<std::string> counter_globs;

  std::optional<Seconds> every;

  bool row_per_counter = false;
  bool queue_counters = false;
  std::optional<HostExporter> compat;

  std::string state_path;
  std::string acknowledged_path;
  HostExpectations expected;

  std::string query;
  std::string capture_directory;

  /// Whether --counters lets the counter through.
  bool selects_counter(CounterGroup group, const std::string& name) const;
  /// The patterns of --counters that match none of the counters that were read.
  std::vector<std::string> unmatched_counter_globs(const HostSnapshot& host) const;
  /// Keeps the ethtool counters that --counters lets through and that are `useful`.
  EthernetPlan ethernet_plan(std::function<bool(const std::string&)> useful) const;
};

/// Which ports to read, where, and for how long.
Options reading_options(Settings& settings);
Option counters_option(Settings& settings);

/// Reads the selected ports. Throws UsageError if the selection names only ports that are not there.
HostSnapshot read_selection(const Settings& settings, HostReadPlan plan);

}  // namespace rdmakit::rdmastat
