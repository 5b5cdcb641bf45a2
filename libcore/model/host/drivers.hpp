#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rdmakit {

/// The RDMA driver that stands on a bus driver: mlx5 for mlx5_core, irdma for ice. An unknown one keeps
/// its name.
std::string rdma_driver_on(std::string_view bus_driver);

/// The driver that gives its devices such names, as mlx5 does mlx5_0.
std::optional<std::string> rdma_driver_naming(std::string_view device);

/// What only the counter directories can tell of this driver's devices, and netlink cannot, as a noun
/// phrase. Empty if netlink tells everything.
std::string_view hidden_from_netlink(std::string_view driver);

}  // namespace rdmakit
