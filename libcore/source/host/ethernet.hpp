#pragma once

#include <functional>
#include <string>

#include "model/host/host.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

struct EthernetPlan {
  /// Which of the drivers' statistics to keep. Only those give normalised counters. Null asks for nothing.
  std::function<bool(const std::string& name)> wanted;
  bool settings = true;  ///< PFC, pause and FEC, and the kernel's standard statistics.
  bool modules = false;  ///< With the settings. Each takes several transfers on a slow bus.
};

/// Follows an Ethernet port's netdev down to its physical ports, and reads those. The live host is asked
/// through the kernel's interfaces. Another tree has files in their place, which a recording gets too.
void read_port_ethernet(const Sysroot& sysroot, const EthernetPlan& plan, HostPort& port, Problems& problems,
                        Watch& watch);

}  // namespace rdmakit
