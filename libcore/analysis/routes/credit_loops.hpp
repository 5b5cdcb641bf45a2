#pragma once

#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Links between switches, each by the port that sends. Some route takes each and then the next, and some
/// takes the last and then the first. If all their buffers are full, none can ever send again.
using CreditLoop = std::vector<PortRef>;

/// One short loop for each tangle of them among the sweep's routes, as if all used one virtual lane.
std::vector<CreditLoop> find_credit_loops(const Sweep& sweep);

}  // namespace rdmakit
