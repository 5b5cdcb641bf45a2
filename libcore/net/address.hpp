#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace rdmakit::net {

/// ibkv's wire has these numbers.
enum class Fabric : uint8_t { infiniband, roce_v1, roce_v2, efa };

constexpr std::string_view to_string(Fabric fabric) {
  constexpr std::array<std::string_view, 4> names{"InfiniBand", "RoCE v1", "RoCE v2", "EFA"};
  return names.at(static_cast<size_t>(fabric));
}

using Gid = std::array<uint8_t, 16>;

inline bool is_ipv4(const Gid& gid) {
  constexpr std::array<uint8_t, 12> prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  return std::equal(prefix.begin(), prefix.end(), gid.begin());
}

/// What a peer needs in order to connect a queue pair to this one.
struct RdmaAddress {
  Fabric fabric = Fabric::infiniband;
  Gid gid{};
  uint16_t lid = 0;
  uint16_t mtu = 0;
  uint32_t queue_pair = 0;
  uint32_t first_packet = 0;
  bool needs_global_route = false;

  bool operator==(const RdmaAddress&) const = default;
};

/// What the switches go by to choose a queue.
struct ServiceClass {
  uint8_t level = 0;
  uint8_t traffic_class = 0;

  bool operator==(const ServiceClass&) const = default;
};

}  // namespace rdmakit::net
