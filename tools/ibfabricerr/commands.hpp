#pragma once

#include "analysis/fabric/reset_scope.hpp"
#include "base/input_file.hpp"
#include "cli/fabric/fabric_options.hpp"
#include "cli/output.hpp"

namespace rdmakit::ibfabricerr {

constexpr std::string_view explain_prefix = "ibfabric_explain";
constexpr std::string_view record_prefix = "ibfabric_record";
constexpr std::string_view sweep_prefix = "ibfabric";

struct Settings {
  FabricOptions fabric;
  std::string from_file;

  bool details = false;
  CounterSet suppressed;
  std::string threshold_file;
  std::string state_file;
  bool exporter_compat = false;

  std::string since;
  std::vector<std::string> expect;
  std::optional<Seconds> interval;
  std::string acknowledged;
  bool print_hosts = false;
  bool paths = false;
  std::optional<Reach> routing;
  bool routes = false;
  bool phy = false;

  PortFilter::PathEnds path;

  std::string history;
  std::string at;  ///< From --at or --until.
  std::string textfile_directory;
  std::string state_to_import;
  uint64_t history_size = 1024 * mebibyte;
  bool rediscover = false;

  std::string rule = "*";

  ResetScope reset_scope;
  bool all = false;
  bool yes = false;
  bool dry_run = false;
};

void check(const Settings& settings, Output& output);
void path(const Settings& settings, Output& output);
void record(const Settings& settings, Output& output);
void events(const Settings& settings, Output& output);
void sweep(const Settings& settings, Output& output);
void links(const Settings& settings, Output& output);
void topology(const Settings& settings, Output& output);
void recable(const Settings& settings, Output& output);
void phy(const Settings& settings, Output& output);
void nodes(const Settings& settings, Output& output);
void reset(const Settings& settings, Output& output);
void explain(const Settings& settings, Output& output);

}  // namespace rdmakit::ibfabricerr
