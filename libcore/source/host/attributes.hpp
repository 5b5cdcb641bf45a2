#pragma once

#include "model/host/host.hpp"
#include "source/host/directory.hpp"

/// Readers of what sysfs says about a device or a port, apart from counters. Each takes the directory of
/// that device or port. A file that is missing leaves its value absent; one that fails is a problem too.
namespace rdmakit {

/// State and rate, which is all that can change from one moment to the next.
void read_port_link(const Directory& directory, std::string_view driver, HostPort& port, Problems& problems);
/// Physical state and link layer.
void read_port_medium(const Directory& directory, HostPort& port, Problems& problems);
/// GUID and LIDs, which only an InfiniBand port has. Needs the link layer.
void read_port_addresses(const Directory& directory, HostPort& port, Problems& problems);
/// Needs the link layer, and the device's directory as well.
void read_port_netdev(const Directory& directory, const Directory& device, unsigned port_count,
                      HostPort& port);

/// Firmware, board, model and GUID.
void read_device_identity(const Directory& directory, HostDevice& device, Problems& problems);
/// Its description, and where it sits on the PCI bus. `devices` is the directory of all devices.
void read_device_placement(const Directory& devices, HostDevice& device);

}  // namespace rdmakit
