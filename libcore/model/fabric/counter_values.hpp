#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "model/fabric/port_sample.hpp"

namespace rdmakit {

/// One port's counters. Those that were not read are absent.
class CounterValues {
 public:
  std::optional<uint64_t> operator[](PortCounter counter) const {
    return known_.contains(counter) ? std::optional(values_[static_cast<size_t>(counter)]) : std::nullopt;
  }
  /// Whether the counter sticks at its largest value, and so counts no more.
  bool saturated(PortCounter counter) const { return saturated_.contains(counter); }
  bool empty() const { return known_.empty(); }

  void set(PortCounter counter, uint64_t value, bool saturated = false) {
    values_[static_cast<size_t>(counter)] = value;
    known_.insert(counter);
    saturated ? saturated_.insert(counter) : saturated_.erase(counter);
  }
  void erase(PortCounter counter) {
    known_.erase(counter);
    saturated_.erase(counter);
  }

 private:
  std::array<uint64_t, port_counter_count> values_{};
  CounterSet known_;
  CounterSet saturated_;
};

}  // namespace rdmakit
