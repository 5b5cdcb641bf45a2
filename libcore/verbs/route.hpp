#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/address.hpp"
#include "net/bytes.hpp"

namespace rdmakit::net {

/// One way out of this host: an active port, and one of its GIDs.
struct Route {
  std::string device;
  uint8_t port = 1;
  uint8_t gid_index = 0;
  RdmaAddress address;  ///< Without a queue pair.
};

/// What an RDMA connection turned out to use at this end.
struct RdmaPath {
  Route route;
  uint16_t mtu = 0;  ///< The smaller of the two ends'.
  uint32_t largest_inline = 0;
  bool huge_pages = false;
};

/// What the user fixed. The rest is chosen.
struct RouteOptions {
  std::string device;
  std::optional<uint8_t> port;
  std::optional<uint8_t> gid_index;
  uint16_t pkey_index = 0;
  bool datagrams_suffice = false;
};

/// The best of `routes`, which is not empty. `tcp_address` is this end of the set-up connection.
/// A server also knows its `peer`, and throws Failure if no route can reach it.
Route choose_route(const std::vector<Route>& routes, const Gid& tcp_address,
                   const std::optional<RdmaAddress>& peer);

}  // namespace rdmakit::net
