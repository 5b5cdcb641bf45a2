#pragma once

#include "analysis/owners/workload_facts.hpp"
#include "base/text.hpp"
#include "check/family.hpp"

namespace rdmakit {

using WorkloadFamily = Family<WorkloadFacts>;

// Each is in the file of its name.
extern const WorkloadFamily device_access_family;
extern const WorkloadFamily libraries_family;
extern const WorkloadFamily nccl_family;
extern const WorkloadFamily resource_limits_family;

}  // namespace rdmakit
