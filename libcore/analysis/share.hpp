#pragma once

#include <cstdint>

namespace rdmakit {

/// A part of a whole, in integers, so that a limit is met exactly.
struct Share {
  uint64_t parts;
  uint64_t of;

  constexpr bool is_reached(uint64_t count, uint64_t whole) const { return count * of >= whole * parts; }
  constexpr bool is_exceeded(uint64_t count, uint64_t whole) const { return count * of > whole * parts; }
};

}  // namespace rdmakit
