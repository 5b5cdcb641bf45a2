#pragma once

#include <utility>
#include <vector>

#include "model/fabric/port_sample.hpp"
#include "model/fabric/topology.hpp"

namespace rdmakit {

/// The counters to clear on each port.
using ResetPlan = std::vector<std::pair<PortRef, CounterSet>>;

}  // namespace rdmakit
