#pragma once

#include "analysis/fabric/reset_scope.hpp"
#include "cli/fabric/fabric_options.hpp"
#include "cli/output.hpp"

namespace rdmakit::ibfabricerr {

constexpr std::string_view explain_prefix = "ibfabric_explain";

struct Settings {
  FabricOptions fabric;
  std::string from_file;

  bool details = false;
  CounterSet suppressed;
  std::string threshold_file;
  std::string state_file;
  bool exporter_compat = false;

  std::string since;
  std::string expect;
  std::optional<Seconds> interval;
  std::string acknowledged;
  bool print_hosts = false;
  bool paths = false;
  std::optional<Reach> routing;
  bool routes = false;

  PortFilter::PathEnds path;

  std::string rule = "*";

  ResetScope reset_scope;
  bool all = false;
  bool yes = false;
  bool dry_run = false;
};

void check(const Settings& settings, Output& output);
void path(const Settings& settings, Output& output);
void sweep(const Settings& settings, Output& output);
void links(const Settings& settings, Output& output);
void reset(const Settings& settings, Output& output);
void explain(const Settings& settings, Output& output);

}  // namespace rdmakit::ibfabricerr
