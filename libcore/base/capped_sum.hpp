#pragma once

#include <algorithm>
#include <cstdint>

namespace rdmakit {

/// It stops at the largest value instead of wrapping.
constexpr uint64_t capped_sum(uint64_t a, uint64_t b) {
  return a + std::min(b, ~a);
}

}  // namespace rdmakit
