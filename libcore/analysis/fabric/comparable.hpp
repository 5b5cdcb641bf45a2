#pragma once

#include <string>

#include "model/fabric/sweep.hpp"

// Comparing the wrong two sweeps gives a flood of false findings. These throw UsageError instead.
namespace rdmakit {

/// For the expected cabling or a baseline, from the file `name`.
void require_same_fabric(const Sweep& saved, const std::string& name, const Sweep& now);
/// For what a state file holds, which may be only a part of its fabric.
void require_own_state(const Sweep& remembered, const std::string& name, const Sweep& now);

}  // namespace rdmakit
