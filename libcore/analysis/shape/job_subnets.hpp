#pragma once

#include <set>
#include <string>

#include "model/fabric/topology.hpp"

namespace rdmakit {

/// The subnets over which the hosts of a job talk to each other, and not to their storage. They are those
/// that give hosts the most bandwidth. Subnets that are built alike count together, since each may be one
/// rail.
std::set<std::string> job_subnets(const Topology& topology);

}  // namespace rdmakit
