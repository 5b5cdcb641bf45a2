#pragma once

#include <optional>

#include "analysis/fleet/differences.hpp"
#include "analysis/fleet/heard_cabling.hpp"
#include "analysis/fleet/planned_ports.hpp"

namespace rdmakit {

/// What the rules of a fleet may look up. It refers to the fleet and the plan.
struct FleetFacts {
  /// `cable_plan` may be null. Throws UsageError if it is of other hosts.
  FleetFacts(const Fleet& of, const CablePlan* cable_plan)
      : fleet(of),
        types(sort_into_types(of.hosts)),
        differences(find_differences(types)),
        cabling(types),
        plan(cable_plan != nullptr ? std::optional(resolve_plan(*cable_plan, types)) : std::nullopt) {}
  FleetFacts(const FleetFacts&) = delete;
  FleetFacts& operator=(const FleetFacts&) = delete;

  const Fleet& fleet;
  const std::vector<HostType> types;
  const Differences differences;
  const HeardCabling cabling;
  const std::optional<PlannedPorts> plan;
};

}  // namespace rdmakit
