#pragma once

#include <optional>
#include <string>

#include "model/host/host.hpp"
#include "source/host/sysroot.hpp"

/// What sysfs tells of the network interface that belongs to a port.
namespace rdmakit {

Directory open_netdev(const Sysroot& sysroot, const std::string& name, Watch* watch);

/// Whether the interface stands for another function's port on the adapter's own switch.
bool is_representor(const Directory& netdev);

/// Judges the rate that the driver reported, and takes the netdev's where that is truer. Needs the netdev.
void correct_port_rate(const Sysroot& sysroot, std::string_view driver, HostPort& port, Watch* watch);

/// An Ethernet port's bond, or the state of an InfiniBand port's IPoIB interface. Needs the netdev.
void read_port_interface(const Sysroot& sysroot, HostPort& port, Watch* watch);

}  // namespace rdmakit
