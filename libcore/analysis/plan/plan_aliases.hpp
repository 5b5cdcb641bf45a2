#pragma once

#include "analysis/plan/named_plan.hpp"

namespace rdmakit {

/// Finds the plan's devices that have another name on the fabric, or none, by what they are cabled to.
void identify_by_cabling(NamedPlan& plan);

}  // namespace rdmakit
