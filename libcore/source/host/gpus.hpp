#pragma once

#include "model/host/host.hpp"
#include "source/host/pci.hpp"

namespace rdmakit {

/// The devices need their placement.
GpuAccess read_gpu_access(const Sysroot& sysroot, const PciBus& bus, const std::vector<HostDevice>& devices);

/// Whether a bridge's configuration space has it redirect traffic between peers. Nothing if it is cut short.
std::optional<bool> acs_redirects(std::string_view config);

}  // namespace rdmakit
