#pragma once

#include <optional>
#include <vector>

#include "analysis/fleet/host_types.hpp"
#include "model/cable_plan.hpp"

namespace rdmakit {

/// A row of a cable plan that ends at a host of the fleet.
struct PlannedPort {
  const PlannedCable* cable = nullptr;
  const PlannedEnd* far = nullptr;
  const FleetHost* host = nullptr;
  const FleetPort* port = nullptr;
  const Neighbour* heard = nullptr;
  bool is_right = false;
  bool is_any_adapter = false;  ///< So the row says nothing of rails.
  std::optional<double> gbps;
};

/// A cable plan, held against what the hosts have heard.
struct PlannedPorts {
  std::vector<PlannedPort> ports;  ///< Those that have heard a switch.
  size_t rows_elsewhere = 0;  ///< Between switches, to ports without RDMA, or to hosts without a snapshot.
  Problems problems;
};

/// Throws UsageError if no row names a host of the fleet.
PlannedPorts resolve_plan(const CablePlan& plan, const std::vector<HostType>& types);

/// Whether a plan's words mean that switch port, however each spells it.
bool is_same_port(const PlannedEnd& planned, const Neighbour& heard);

}  // namespace rdmakit
