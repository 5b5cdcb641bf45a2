#pragma once

#include "model/fabric/sweep.hpp"
#include "model/traffic/sample.hpp"

namespace rdmakit {

/// The selected ports that have a link.
std::vector<TrafficPort> traffic_ports(const Sweep& sweep);

}  // namespace rdmakit
