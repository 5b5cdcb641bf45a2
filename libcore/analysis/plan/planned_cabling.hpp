#pragma once

#include <map>
#include <set>

#include "analysis/cabling/planned_rate.hpp"
#include "model/cable_plan.hpp"
#include "model/fabric/sweep.hpp"
#include "model/problem.hpp"

namespace rdmakit {

/// A cable plan, held against one sweep.
struct PlannedCabling {
  /// A node that is on the fabric has its GUID there. The others have stand-ins.
  Sweep cabling;
  /// Those that have no name of their own, or another, and are known only by what they are cabled to.
  std::vector<NodeId> known_by_place;
  /// Adapters whose host's other adapters would have done as well, so that the plan says nothing of rails.
  std::set<NodeId> any_adapter;
  std::map<NodeId, std::string> racks;
  std::map<PortId, PlannedRate> rates;
  std::map<PortId, size_t> lines;  ///< The first that has the port.
  /// One for each row that cannot be understood, or that contradicts another. Those rows are left out,
  /// unless only their rate is unclear.
  Problems problems;
};

/// Throws UsageError if no row is left, or none names a node of the fabric.
PlannedCabling resolve_plan(const CablePlan& plan, const Sweep& sweep);

}  // namespace rdmakit
