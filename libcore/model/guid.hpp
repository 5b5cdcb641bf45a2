#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>

namespace rdmakit {

using Guid = uint64_t;

/// Tells apart the nodes that a file mentions without their GUIDs. It means nothing outside that file, and no
/// real GUID starts like it.
constexpr Guid stand_in_guid(uint64_t index) {
  return 0xffffffff00000000 | index;
}

constexpr bool is_stand_in(Guid guid) {
  return guid == stand_in_guid(guid);
}

/// 0x and 16 lower-case digits.
inline std::string guid_text(Guid guid) {
  return fmt::format("0x{:016x}", guid);
}

inline std::optional<std::string> guid_text(std::optional<Guid> guid) {
  return guid ? std::optional(guid_text(*guid)) : std::nullopt;
}

}  // namespace rdmakit
