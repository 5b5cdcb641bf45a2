#pragma once

#include "check/finding.hpp"
#include "model/fault.hpp"

// Between a finding, which lives for one run, and the part of a fault that keeps it.
namespace rdmakit {

/// Takes in what the finding says: all of it for a state, and for errors the worst reading and the sums.
void add_sighting(FaultPart& part, const Finding& finding);

/// The finding that the part stands for. It has no detail, so its rule must neither word nor group it.
Finding recalled_finding(const FaultPart& part, const Rule& rule);

}  // namespace rdmakit
