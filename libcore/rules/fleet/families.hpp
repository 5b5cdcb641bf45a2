#pragma once

#include "analysis/fleet/facts.hpp"
#include "base/text.hpp"
#include "check/family.hpp"

namespace rdmakit {

using FleetFamily = Family<FleetFacts>;

// Each is in the file of its name.
extern const FleetFamily silent_hosts_family;
extern const FleetFamily adapter_counts_family;
extern const FleetFamily heard_cables_family;
extern const FleetFamily host_addresses_family;
extern const FleetFamily drift_family;

/// Nests a host's own finding about unequal ports under the finding that compares it with the fleet.
void join_overruled(Findings& findings);
/// A port that gets its address from the network has the wrong one if its cable is wrong.
void join_subnets_to_cables(Findings& findings);

}  // namespace rdmakit
