#include "verbs/route.hpp"

#include <algorithm>
#include <tuple>

namespace rdmakit::net {
namespace {

bool is_link_local(const Gid& gid) {
  return is_ipv4(gid) ? gid[12] == 169 && gid[13] == 254 : gid[0] == 0xfe && (gid[1] & 0xc0) == 0x80;
}

bool can_reach(const RdmaAddress& local, const RdmaAddress& peer) {
  return local.fabric == peer.fabric && is_ipv4(local.gid) == is_ipv4(peer.gid);
}

/// The leading bits that two addresses share. In InfiniBand, only the subnet's half says where a port is.
int nearness(const RdmaAddress& local, const RdmaAddress& peer) {
  const size_t length = local.fabric == Fabric::infiniband ? local.gid.size() / 2 : local.gid.size();
  int bits = 0;
  for (size_t i = 0; i < length; ++i) {
    bits += std::countl_zero(static_cast<uint8_t>(local.gid[i] ^ peer.gid[i]));
    if (local.gid[i] != peer.gid[i]) break;
  }
  return bits;
}

std::string describe(const RdmaAddress& address) {
  if (address.fabric == Fabric::infiniband) return std::string(to_string(address.fabric));
  return fmt::format("{} over {}", to_string(address.fabric), is_ipv4(address.gid) ? "IPv4" : "IPv6");
}

}  // namespace

Route choose_route(const std::vector<Route>& routes, const Gid& tcp_address,
                   const std::optional<RdmaAddress>& peer) {
  const auto merit = [&](const RdmaAddress& local) {
    return std::tuple(!peer || can_reach(local, *peer), local.gid == tcp_address,
                      peer ? nearness(local, *peer) : 0, local.fabric == Fabric::infiniband,
                      local.fabric == Fabric::infiniband || !is_link_local(local.gid),
                      local.fabric == Fabric::roce_v2, is_ipv4(local.gid));
  };
  const Route& best = *std::max_element(routes.begin(), routes.end(), [&](const Route& a, const Route& b) {
    return merit(a.address) < merit(b.address);
  });
  if (peer && !can_reach(best.address, *peer)) {
    throw Failure("the client uses {}, and the server {}; choose a match with -d or --gid-index",
                  describe(*peer), describe(best.address));
  }
  return best;
}

}  // namespace rdmakit::net
