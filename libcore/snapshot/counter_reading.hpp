#pragma once

#include <cstdint>

namespace rdmakit {

struct CounterReading {
  uint64_t value = 0;
  bool saturated = false;  ///< Stuck at its largest value, which is then only a lower bound.
};

}  // namespace rdmakit
