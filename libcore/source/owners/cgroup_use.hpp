#pragma once

#include "model/owners/owner.hpp"
#include "model/owners/workload.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// What the rdma controller says of the owner's devices, and of any other that it uses or is limited on.
/// A limit is the tightest on the way to the root, since a pod's also binds its containers. Empty where the
/// controller is not on for the owner's cgroup.
std::vector<CgroupUse> read_cgroup_use(const Sysroot& sysroot, const Owner& owner, Problems& problems);

/// Each limit of the cgroup at `directory` and of those above it, with that cgroup's own use.
std::vector<CgroupLimit> read_cgroup_limits(const Sysroot& sysroot, const std::string& directory,
                                            Problems& problems);

}  // namespace rdmakit
