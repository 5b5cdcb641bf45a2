#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>

namespace rdmakit {

using Guid = uint64_t;

/// 0x and 16 lower-case digits.
inline std::string guid_text(Guid guid) {
  return fmt::format("0x{:016x}", guid);
}

inline std::optional<std::string> guid_text(std::optional<Guid> guid) {
  return guid ? std::optional(guid_text(*guid)) : std::nullopt;
}

}  // namespace rdmakit
