#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/host/host.hpp"

namespace rdmakit {

/// The RDMA driver that stands on a bus driver: mlx5 for mlx5_core, irdma for ice. An unknown one keeps
/// its name.
std::string rdma_driver_on(std::string_view bus_driver);

/// The driver that gives its devices such names, as mlx5 does mlx5_0.
std::optional<std::string> rdma_driver_naming(std::string_view device);

/// What only the counter directories can tell of this driver's devices, and netlink cannot, as a noun
/// phrase. Empty if netlink tells everything.
std::string_view hidden_from_netlink(std::string_view driver);
bool netlink_hides_port_errors(std::string_view driver);

/// The first versions of mana set no width, so reading the rate fails.
bool may_have_no_rate(std::string_view driver);
/// Whether the netdev's speed is truer than the port's rate, which is only derived from it.
bool takes_rate_from_netdev(std::string_view driver);
/// Whether the driver gives an Ethernet port the rate of one physical port, even under a bond, or a filler.
bool has_doubtful_ethernet_rate(std::string_view driver);
/// What to make of a rate that this driver reports, or fails to.
RateTrust trust_in_rate(std::string_view driver, std::optional<double> gbps);
/// Whether its library for libibverbs is known to be called libDRIVER-rdmavNN.so.
bool has_provider_of_its_name(std::string_view driver);
/// Whether that version of the kernel's interface is the vendor's own, which rdma-core's provider refuses.
bool needs_vendors_provider(std::string_view driver, unsigned abi_version);
/// Whether Amazon's driver is too old to ask the device for its rate.
bool efa_always_reports_filler(std::string_view module_version);

}  // namespace rdmakit
