#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/host/host.hpp"
#include "source/host/sysroot.hpp"

/// What sysfs tells of the PCI bus. `devices` is the directory of all RDMA devices, and `function` that of a
/// PCI function.
namespace rdmakit {

/// The address of an RDMA device's function.
std::optional<std::string> read_pci_address(const Directory& devices, const std::string& device);
/// Vendor and device: "15b3:1021".
std::optional<std::string> read_pci_id(const Directory& function);
/// The same, for a caller that has read the function's `uevent` already.
std::optional<std::string> read_pci_id(const Directory& function, std::string_view uevent);
/// `which` is "current" or "max".
PcieLink read_pcie_link(const Directory& function, const std::string& which);

/// The links from a device up to the root. Needs its placement.
std::vector<PcieHop> read_pcie_path(const Directory& devices, const HostDevice& device);

/// Nothing where the firmware keeps error reporting to itself.
std::optional<PcieErrors> read_pcie_errors(const Directory& function);

/// The bridges above `address` in a path, nearest first. The run ends at the root's own directory.
std::vector<std::string> bridges_in_path(std::string_view path, const std::string& address);

/// The physical functions in the slot of the one at `address`, itself included.
std::vector<Directory> functions_in_slot(const Directory& function, const std::string& address);

/// Every function on the bus. Most of a host's hundreds cost only the read of their class.
class PciBus {
 public:
  explicit PciBus(const Sysroot& sysroot);

  Directory directory;
  std::vector<std::pair<std::string, std::string>> classes;  ///< By address, as in "0x020700".
};

/// The adapters that have no RDMA device, apart from those that are not meant to have one.
std::vector<BareAdapter> find_bare_adapters(const Sysroot& sysroot, const PciBus& bus);

}  // namespace rdmakit
