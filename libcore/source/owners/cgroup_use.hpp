#pragma once

#include "model/owners/owner.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// What the rdma controller says of the owner's devices, and of any other that it uses or is limited on.
/// A limit is the tightest on the way to the root, since a pod's also binds its containers. Empty where the
/// controller is not on for the owner's cgroup.
std::vector<CgroupUse> read_cgroup_use(const Sysroot& sysroot, const Owner& owner, Problems& problems);

}  // namespace rdmakit
