#pragma once

#include "model/fabric/sweep.hpp"

// The cables that lie between endpoints.
namespace rdmakit {

/// The selected ports that have a cable and belong to no switch.
Endpoints adapters_among(const Topology& topology, const Selection& selection);
Endpoints all_adapters(const Topology& topology);

/// Both ends of each cable that the sweep's reach adds to its selection. Static routes need its tables.
Selection cables_in_reach(const Sweep& sweep);

}  // namespace rdmakit
