#pragma once

#include <string>
#include <vector>

#include "model/host/host.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

constexpr const char* device_class_path = "sys/class/infiniband";

/// Paths within a sysroot.
std::string device_path(const std::string& device);
std::string port_path(const HostPort& port);

/// Patterns are DEV or DEV/PORT, and either part may be a glob.
struct PortSelection {
  std::vector<std::string> include;  ///< Empty for all.
  std::vector<std::string> exclude;

  bool selects(const std::string& device, unsigned port) const;
  /// Whether the device is asked for by its very name, and not just swept up by a glob or by default.
  bool names(const std::string& device) const;
};

struct DeviceList {
  /// In natural order, with only names, drivers and port numbers filled in.
  std::vector<HostDevice> devices;
  /// The patterns to include that match nothing.
  std::vector<std::string> unmatched;
  Problems problems;
};

/// Finds the selected devices and ports, without reading any file that costs a firmware command.
/// Throws Failure if the devices cannot be listed; a host without RDMA simply has none.
DeviceList list_devices(const Sysroot& sysroot, const PortSelection& selection);

/// Whether each device is visible in one network namespace only.
bool devices_are_exclusive(const Sysroot& sysroot);

Problem vanished_device(const std::string& device);

/// Makes a problem of each pattern that matches nothing. Throws UsageError, which names the ports that
/// there are, if that leaves nothing to read.
void complain_of_unmatched(const Sysroot& sysroot, DeviceList& list);

}  // namespace rdmakit
