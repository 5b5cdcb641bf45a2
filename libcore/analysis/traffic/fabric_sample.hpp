#pragma once

#include "snapshot/fabric/fabric.hpp"
#include "snapshot/traffic/sample.hpp"

namespace rdmakit {

/// The selected ports that have a link.
std::vector<PortSample> port_samples(const Fabric& fabric);

}  // namespace rdmakit
