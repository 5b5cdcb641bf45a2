#pragma once

#include "analysis/fleet/facts.hpp"
#include "base/sink.hpp"

namespace rdmakit {

/// Slurm's topology.conf, with the leaves that the hosts have heard under one root. Throws UsageError if they
/// have heard none.
void write_fleet_topology(Sink& sink, const FleetFacts& facts);

}  // namespace rdmakit
