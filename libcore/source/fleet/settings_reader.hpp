#pragma once

#include "model/fleet/fleet.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// The host with the settings of those ports that others can be compared with. `reading` must have its
/// inventory, surroundings, GIDs and Ethernet side. A read that hangs costs a problem.
FleetHost read_fleet_host(const Sysroot& sysroot, const HostSnapshot& reading, Seconds timeout);

}  // namespace rdmakit
