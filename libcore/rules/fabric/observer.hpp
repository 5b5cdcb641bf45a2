#pragma once

#include "analysis/fabric/facts.hpp"
#include "check/track.hpp"

namespace rdmakit {

/// What a sweep shows of the places of earlier faults. It refers to the facts.
Observer fabric_observer(const Facts& facts);

/// Whether the selection has the place, or one of the fault's, in the sweep or in the expected cabling.
bool concerns_selection(const Place& place, const Facts& facts);
bool concerns_selection(const Fault& fault, const Facts& facts);

}  // namespace rdmakit
