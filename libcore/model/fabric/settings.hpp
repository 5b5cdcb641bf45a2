#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/value.hpp"
#include "model/fabric/gap.hpp"
#include "model/port_counters.hpp"

namespace rdmakit {

using NameMap = std::unordered_map<Guid, std::string>;

/// A counter is reported when it is strictly greater than its threshold.
struct Threshold {
  std::optional<uint64_t> count;
  std::optional<double> per_second;  ///< Takes the count's place when the interval is known.

  bool given() const { return count || per_second; }
  /// The highest count that passes in that time. Nothing if no threshold applies.
  Value allowed_in(std::optional<double> seconds) const {
    return per_second && seconds ? Value(*per_second * *seconds) : Value(count);
  }
};

class Thresholds {
 public:
  Threshold& operator[](PortCounter counter) { return thresholds_[static_cast<size_t>(counter)]; }
  const Threshold& operator[](PortCounter counter) const { return thresholds_[static_cast<size_t>(counter)]; }

 private:
  std::array<Threshold, port_counter_count> thresholds_;
};

}  // namespace rdmakit
