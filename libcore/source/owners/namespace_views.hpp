#pragma once

#include <set>
#include <vector>

#include "model/owners/resources.hpp"
#include "source/host/host_reader.hpp"

namespace rdmakit {

/// Which network namespaces to read besides the host's, and how much of their devices.
struct NamespacePlan {
  NetnsMode mode = NetnsMode::shared;
  std::set<NamespaceId> namespaces;
  /// Of the devices outside the host's namespace. Each namespace is entered only once, so they are read
  /// before it is known whether they will be shown.
  bool counters = false;
  Seconds timeout = default_device_timeout;
};

/// The devices, objects and netdevs of each namespace, with the host's last.
std::vector<NamespaceView> read_namespace_views(const Sysroot& sysroot, const Census& census,
                                                const NamespacePlan& plan, Problems& problems);

/// The `wanted` devices of all views, with their counters. The host may have hundreds of devices, so
/// its counters are read only now.
std::vector<HostDevice> read_wanted_devices(const Sysroot& sysroot, std::vector<NamespaceView> views,
                                            NamespaceId home, const std::set<std::string>& wanted,
                                            Seconds timeout, Problems& problems);

}  // namespace rdmakit
