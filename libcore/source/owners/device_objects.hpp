#pragma once

#include "model/owners/resources.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// Lists the objects on the view's devices, over netlink from the calling thread's namespace. Under a
/// sysroot there is no netlink, and it does nothing.
void read_device_objects(const Sysroot& sysroot, Seconds timeout, NamespaceView& view, Problems& problems);

NetnsMode read_netns_mode(const Sysroot& sysroot);

}  // namespace rdmakit
