#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rdmakit {

using GidBytes = std::array<uint8_t, 16>;

/// An IPv4 range is kept as the range of GIDs that it maps to.
struct GidRange {
  GidBytes base{};
  unsigned bits = 0;

  bool contains(const GidBytes& gid) const {
    for (unsigned bit = 0; bit < bits; ++bit) {
      if (((base[bit / 8] ^ gid[bit / 8]) & 0x80U >> bit % 8) != 0) return false;
    }
    return true;
  }
};

/// An entry of a port's GID table: an address that the port can send from.
struct GidEntry {
  unsigned index = 0;
  GidBytes bytes{};
  std::string text;        ///< As the kernel prints it.
  std::string short_text;  ///< As an IP address.
  std::optional<std::string> type;
  std::optional<std::string> netdev;

  /// On InfiniBand, that of the subnet.
  std::string prefix_text() const { return text.substr(0, std::string_view("fe80:0000:0000:0000").size()); }
  bool is_ipv4() const {
    constexpr std::array<uint8_t, 12> mapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    return std::equal(mapped.begin(), mapped.end(), bytes.begin());
  }
  /// Every RoCE port has such an entry, with or without an address. No router passes it on.
  bool is_automatic() const {
    constexpr std::array<uint8_t, 8> prefix{0xfe, 0x80};
    return std::equal(prefix.begin(), prefix.end(), bytes.begin());
  }
  /// An interface gives itself an address in 169.254.0.0/16 when it gets no other.
  bool is_link_local() const { return is_automatic() || (is_ipv4() && bytes[12] == 169 && bytes[13] == 254); }
  std::optional<unsigned> roce_version() const {
    return type ? std::optional(type->ends_with("v2") ? 2U : 1U) : std::nullopt;
  }
};

/// The entries that are in use, by index.
using GidTable = std::vector<GidEntry>;

inline const GidEntry* gid_at(const GidTable& table, unsigned index) {
  const auto found =
      std::find_if(table.begin(), table.end(), [&](const GidEntry& gid) { return gid.index == index; });
  return found != table.end() ? &*found : nullptr;
}

}  // namespace rdmakit
