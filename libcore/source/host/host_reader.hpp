#pragma once

#include <chrono>

#include "model/host/host.hpp"
#include "source/host/counter_files.hpp"
#include "source/host/device_list.hpp"
#include "source/host/ethernet.hpp"

namespace rdmakit {

constexpr std::chrono::milliseconds default_device_timeout{2000};

/// What to read beyond each device's identity and each port's state, rate, netdev and role.
struct HostReadPlan {
  bool inventory = false;     ///< PCI placement, port GUIDs and LIDs.
  bool surroundings = false;  ///< With the inventory: all else that a check needs, such as bridges and bonds.
  bool history = false;       ///< The boot id and carrier losses, to compare runs.
  CounterFilter counters = every_counter;  ///< Null for none. Several threads call it.
  bool data_counters_only = false;         ///< No counters of ports that have another role.
  std::optional<EthernetPlan> ethernet;
  bool gids = false;
  Seconds timeout = default_device_timeout;
};

/// Reads the listed devices and ports. One that fails, vanishes or hangs costs a problem and keeps the
/// values that it gave until then.
HostSnapshot read_host(const Sysroot& sysroot, DeviceList list, const HostReadPlan& plan = {});

}  // namespace rdmakit
