#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/host/host.hpp"
#include "source/host/sysroot.hpp"

/// What sysfs tells of the network interface that belongs to a port.
namespace rdmakit {

Directory open_netdev(const Sysroot& sysroot, const std::string& name, Watch* watch);

/// A device such as mlx5_bond_0 uses every member of its bond, even where it names only one.
std::string top_netdev(const Sysroot& sysroot, const std::string& device, const std::string& name,
                       Watch* watch);

/// The interface and all that it is stacked on, such as a VLAN's bond and that bond's members.
std::set<std::string> netdev_stack(const Sysroot& sysroot, const std::string& top, Watch* watch = nullptr);
/// Those of them that are at the bottom, in natural order.
std::vector<std::string> physical_netdevs(const Sysroot& sysroot, const std::string& top, Watch* watch);

/// Whether the interface stands for another function's port on the adapter's own switch.
bool is_representor(const Directory& netdev);

/// Judges the rate that the driver reported, and takes the netdev's where that is truer. Needs the netdev.
void correct_port_rate(const Sysroot& sysroot, std::string_view driver, HostPort& port, Watch* watch);

/// An Ethernet port's bond and past, or the state of an InfiniBand port's IPoIB interface. Needs the netdev.
void read_port_interface(const Sysroot& sysroot, HostPort& port, Watch* watch);

}  // namespace rdmakit
