#pragma once

#include <optional>
#include <string>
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
/// `which` is "current" or "max".
PcieLink read_pcie_link(const Directory& function, const std::string& which);

/// The links from a device up to the root. Needs its placement.
std::vector<PcieHop> read_pcie_path(const Directory& devices, const HostDevice& device);

/// The physical functions in the slot of the one at `address`, itself included.
std::vector<Directory> functions_in_slot(const Directory& function, const std::string& address);

/// The adapters that have no RDMA device, apart from those that are not meant to have one.
std::vector<BareAdapter> find_bare_adapters(const Sysroot& sysroot);

}  // namespace rdmakit
