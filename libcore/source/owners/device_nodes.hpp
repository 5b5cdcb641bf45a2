#pragma once

#include <map>
#include <string>

#include "model/owners/workload.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

using DeviceNodes = std::map<std::string, DeviceNode>;

/// The node of each device that `view` has a verbs interface for. It is untried or missing, by what `root`
/// holds.
DeviceNodes find_device_nodes(const Sysroot& view, const Directory& root);

/// Opens each untried node and closes it again, which allocates nothing on the adapter.
///
/// Only the kernel knows what a device cgroup allows. So for another process, a short-lived child joins that
/// one's cgroup and network namespace, and takes on its root directory and identity. If that cannot be done,
/// the nodes stay untried, with a problem.
void try_device_nodes(std::optional<Pid> pid, Seconds timeout, DeviceNodes& nodes, Problems& problems);

}  // namespace rdmakit
