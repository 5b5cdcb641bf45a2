#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/triage/incident.hpp"

namespace rdmakit {

/// The cables of some hosts, and all on the shortest paths between them, since adaptive routing may take any.
class JobPaths {
 public:
  JobPaths(const FabricPast& fabric, const std::set<std::string>& hosts);

  /// False if the fabric has none of the hosts.
  bool has_hosts() const { return !places_.selected.empty(); }
  /// Those that it has never had.
  std::set<std::string> unknown_hosts() const;
  bool cross(const FabricTrouble& trouble) const;

 private:
  Sweep places_;
};

/// The links between switches that explain a probe's losses, by the static routes. Each has the ends of one
/// cable, or of several that no route tells apart.
std::vector<std::vector<Places>> locate_on_routes(const ProbeResult& probe, const Sweep& fabric);

}  // namespace rdmakit
