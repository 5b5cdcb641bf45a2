#pragma once

#include <optional>
#include <string>
#include <vector>
#include "analysis/fabric/evidence.hpp"

#include "cli/fabric/fabric_options.hpp"
#include "cli/output.hpp"
#include "source/source.hpp"
#include "store/history/timers_history.hpp"

namespace rdmakit::ibfabricerr {

// The groups of options that several commands have. Each Option sets a member of the object that it came
// from.

/// Where a command's sweep comes from, and what it is compared with. A command offers those that it can use.
struct SourceOptions {
  FabricOptions fabric;
  std::vector<std::string> from_files;  ///< One for each subnet.
  std::string history;
  std::string at;                  ///< From --at or --until.
  std::vector<std::string> since;  ///< Likewise, or with a history a time.
  std::string state_file;
  std::optional<Seconds> interval;

  bool is_live() const { return from_files.empty() && history.empty(); }

  std::string since_time() const { return since.empty() ? "" : since.back(); }

  Option from_file_option();
  /// For a command that judges the change.
  Option since_option();
  Option interval_option();
  Options history_options();
  Option timers_history_option();
  /// A file, a history or the fabric, with a selection.
  Options one_sweep_options() { return Options{from_file_option()} + history_options() + fabric.options(); }
};

/// Each time that it is given adds to the list. An empty value adds nothing.
Option repeated_option(std::string names, std::string value_name, std::string help,
                       std::vector<std::string>& target);
Option paths_option(bool& paths);

struct CounterOptions {
  bool details = false;
  CounterSet suppressed;
  std::string threshold_file;

  Data data() const { return details ? Data::details : Data::counters; }
  Thresholds load_thresholds() const;

  /// All but the threshold file.
  Options options();
  Option threshold_option();
};

/// How much of the physical layer is read. By default, that is the bit error rates and the modules of
/// suspects.
struct PhyOptions {
  bool all = false;
  bool none = false;

  Options options();
  Option none_option();
  /// Throws UsageError if both are given.
  void apply_to(ReadPlan& plan, bool is_live) const;
};

/// What a fabric is held against.
struct CriteriaOptions {
  std::vector<std::string> expect;
  std::string acknowledged;
  bool paths = false;
  std::optional<Reach> routing;
  bool routes = false;
  PhyOptions physical;
  HostDemands each_host;
  CounterOptions counters;

  Option expect_option();
  Option acknowledged_option();
  /// With the threshold file, and without the counters' other options.
  Options options();
};

}  // namespace rdmakit::ibfabricerr
