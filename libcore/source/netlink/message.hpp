#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct nlattr;

namespace rdmakit {

/// The attributes of a netlink message, or those nested in an attribute. It refers to the received bytes,
/// which must be aligned to four. An attribute of the wrong size counts as absent.
class NetlinkAttributes {
 public:
  NetlinkAttributes() = default;
  explicit NetlinkAttributes(std::string_view payload);

  std::optional<uint8_t> u8(uint16_t type) const;
  std::optional<uint16_t> u16(uint16_t type) const;
  std::optional<uint32_t> u32(uint16_t type) const;
  std::optional<uint64_t> u64(uint16_t type) const;
  std::optional<std::string> text(uint16_t type) const;
  /// The bytes of a structure or an array.
  std::optional<std::string_view> payload_of(uint16_t type) const;
  /// Empty if there is no such attribute.
  NetlinkAttributes nest(uint16_t type) const { return NetlinkAttributes(payload_of(type).value_or("")); }
  /// The rows of a table, each of which is a nest of attributes.
  std::vector<NetlinkAttributes> rows(uint16_t type) const;
  /// The same for a table whose rows are structures.
  std::vector<std::string_view> structures(uint16_t type) const;

 private:
  template <class Integer>
  std::optional<Integer> integer(uint16_t type) const;

  std::vector<const nlattr*> attributes_;
};

}  // namespace rdmakit
