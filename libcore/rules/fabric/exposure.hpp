#pragma once

#include "check/finding.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Gives each finding the share of the job's ordered pairs whose static route crosses one of its places.
void add_exposure(Findings& findings, const Sweep& sweep);

}  // namespace rdmakit
