#pragma once

#include <vector>

#include "model/host/host.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// Gives each port the subnets that the main routing table reaches directly through its netdev.
void read_subnets(const Sysroot& sysroot, std::vector<HostDevice>& devices);

}  // namespace rdmakit
