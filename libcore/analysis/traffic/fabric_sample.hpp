#pragma once

#include "model/fabric/fabric.hpp"
#include "model/traffic/sample.hpp"

namespace rdmakit {

/// The selected ports that have a link.
std::vector<TrafficPort> port_samples(const Fabric& fabric);

}  // namespace rdmakit
