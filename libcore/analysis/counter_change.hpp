#pragma once

#include <cstdint>
#include <optional>

#include "model/counter_reading.hpp"

namespace rdmakit {

/// How far a counter rose between two readings.
struct CounterChange {
  uint64_t at_least = 0;
  /// False after a clear or at saturation: events may have gone uncounted.
  bool exact = true;

  /// Only an exact change can be turned into a rate.
  std::optional<uint64_t> exactly() const { return exact ? std::optional(at_least) : std::nullopt; }
};

/// A counter that fell was cleared, so all that it holds now is new.
constexpr CounterChange counter_change(CounterReading before, CounterReading after) {
  if (after.value < before.value) return {after.value, false};
  return {after.value - before.value, !after.saturated};
}

}  // namespace rdmakit
