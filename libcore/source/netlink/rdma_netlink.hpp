#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/owners/resources.hpp"
#include "source/netlink/channel.hpp"

namespace rdmakit {

struct NetlinkDevice {
  uint32_t index = 0;  ///< The same in every namespace.
  std::string name;
};

/// A port's hw_counters by name, in the driver's order.
using PortStatistics = std::vector<std::pair<std::string, uint64_t>>;

/// What the kernel tells of RDMA devices over netlink. None of it needs privileges or changes anything.
/// Everything throws NetlinkError.
class RdmaNetlink {
 public:
  explicit RdmaNetlink(std::unique_ptr<NetlinkTransport> transport = open_rdma_socket())
      : channel_(std::move(transport)) {}

  /// Those that the socket's namespace can use.
  std::vector<NetlinkDevice> devices();
  /// Fresh from the driver, and never standard or device-wide counters. EINVAL if the driver has none.
  PortStatistics port_statistics(uint32_t device, unsigned port);
  /// Those of the device's netdevs that are in the socket's namespace.
  std::vector<std::string> port_netdevs(uint32_t device);
  /// Every context, PD, CQ, MR and QP, in that order.
  std::vector<RdmaObject> objects(uint32_t device);

 private:
  NetlinkChannel channel_;
};

}  // namespace rdmakit
