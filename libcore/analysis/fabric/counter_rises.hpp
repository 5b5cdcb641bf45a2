#pragma once

#include <string>
#include <vector>

#include "analysis/fabric/check.hpp"
#include "analysis/fabric/port_lookup.hpp"

namespace rdmakit {

/// What one counter of one port has to answer for: its change since the baseline, or else its total.
struct CounterRise {
  const FabricPort* port = nullptr;
  PortCounter counter = PortCounter::symbol_errors;
  uint64_t count = 0;
  bool exact = true;
  bool is_total = false;
  std::optional<double> seconds;

  const CounterInfo& info() const { return describe(counter).info; }
  std::optional<double> per_second() const {
    return seconds ? std::optional(static_cast<double>(count) / *seconds) : std::nullopt;
  }
  /// "SymbolErrorCounter +1,200 (20/s)".
  std::string text() const;
};

class RiseMeter {
 public:
  explicit RiseMeter(const FabricCheck& check);

  /// The port's error and congestion counters that rose.
  std::vector<CounterRise> rises(const FabricPort& port) const;
  /// Whether the counter was saturated for all of the interval, so that nothing can be said of it.
  bool was_blind(const FabricPort& port, PortCounter counter) const;
  /// The port in the baseline.
  const FabricPort* before(const FabricPort& port) const { return lookup_ ? lookup_->find(port) : nullptr; }

 private:
  const FabricCheck& check_;
  std::optional<PortLookup> lookup_;
};

/// Nothing unless both times are known and in order.
std::optional<double> seconds_between(std::optional<WallTime> earlier, std::optional<WallTime> later);

}  // namespace rdmakit
