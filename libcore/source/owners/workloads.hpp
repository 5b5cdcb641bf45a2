#pragma once

#include <string>

#include "model/owners/workload.hpp"
#include "source/host/device_list.hpp"

namespace rdmakit {

struct WorkloadPlan {
  PortSelection selection;
  Seconds timeout{};
};

/// What the process sees: its namespace's devices and GIDs, its device nodes and its rdma cgroup. The caller
/// itself needs no `census`, and no privileges.
Workload read_workload(const Sysroot& sysroot, const Census& census, std::string owner,
                       WorkloadProcess process, const WorkloadPlan& plan, Problems& problems);

}  // namespace rdmakit
