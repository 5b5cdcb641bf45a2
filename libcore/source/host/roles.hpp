#pragma once

#include "model/host/host.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// What a port is for, in more detail than its role.
enum class PortUse {
  data,
  nvlink_management,  ///< Each read in its counters/ fails, and puts an error in the kernel log.
  smi,                ///< One plane of a multi-plane port, for management datagrams only.
  representor,
};
PortRole role_of(PortUse use);

/// Whether an InfiniBand device whose port has this rate leads to the host's own NVLink switches.
bool is_nvlink_management(const Sysroot& sysroot, const std::string& device, double gbps);

/// Needs the port's state, rate, link layer and netdev, and the device's driver and port count. The signs are
/// slow to read. Unless `thorough`, they are not looked for on a port that is plainly of no such kind.
PortUse read_port_use(const Sysroot& sysroot, const HostDevice& device, const HostPort& port, bool thorough,
                      Watch* watch);

}  // namespace rdmakit
