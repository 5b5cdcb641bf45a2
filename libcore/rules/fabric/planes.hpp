#pragma once

#include "analysis/fabric/facts.hpp"
#include "check/finding.hpp"

namespace rdmakit {

/// Says on which planes of its cable each finding's counters rose, or its signal is bad. A finding about
/// routes is made on one plane, and gets the ends of the whole cable.
void name_planes(Findings& findings, const Facts& facts);

}  // namespace rdmakit
