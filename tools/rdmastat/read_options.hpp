#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/option.hpp"
#include "source/host/host_reader.hpp"

namespace rdmakit::rdmastat {

/// Which ports and counters a command reads, where, and for how long.
struct ReadOptions {
  std::string sysroot;
  PortSelection selection;
  Seconds timeout = default_device_timeout;
  std::vector<std::string> counter_globs;

  /// Whether --counters lets the counter through.
  bool selects_counter(CounterGroup group, const std::string& name) const;
  /// The patterns of --counters that match none of the counters that were read.
  std::vector<std::string> unmatched_counter_globs(const HostSnapshot& host) const;
  /// Keeps the ethtool counters that --counters lets through and that are `useful`.
  EthernetPlan ethernet_plan(std::function<bool(const std::string&)> useful) const;
};

/// All but --counters.
Options reading_options(ReadOptions& reading);
Option counters_option(ReadOptions& reading);

/// Reads the selected ports. Throws UsageError if the selection names only ports that are not there.
HostSnapshot read_selection(const ReadOptions& reading, HostReadPlan plan);

}  // namespace rdmakit::rdmastat
