#pragma once

#include <cstdint>

namespace rdmakit {

struct CounterReading {
  uint64_t value = 0;
  bool saturated = false;  ///< Stuck at its largest value, which is then only a lower bound.
  uint8_t wrap_bits = 0;   ///< Its width, if it starts again from 0 instead of sticking.
};

/// No port lives long enough to count this far. Such a value is a marker, or a firmware's underflow.
constexpr bool can_be_count(uint64_t value) {
  return value < uint64_t{1} << 63;
}

}  // namespace rdmakit
