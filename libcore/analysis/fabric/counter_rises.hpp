#pragma once

#include <string>
#include <vector>

#include "analysis/fabric/check.hpp"
#include "analysis/grading.hpp"
#include "model/delta.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {

/// The rise of one counter of one port.
struct CounterRise : Rise {
  PortRef port;
  PortCounter counter = PortCounter::symbol_errors;
  bool exact = true;

  const CounterInfo& info() const { return describe(counter).info; }
  Severity grade() const { return grade_rise(info(), *this); }
  /// "SymbolErrorCounter +1,200 (20/s)".
  std::string text() const;
};

class RiseMeter {
 public:
  explicit RiseMeter(const FabricCheck& check);

  /// The port's error and congestion counters that rose.
  std::vector<CounterRise> rises(PortRef port) const;
  /// Whether the counter was saturated for all of the interval, so that nothing can be said of it.
  bool was_blind(PortRef port, PortCounter counter) const;

 private:
  Delta<PortCounter> delta_of(PortRef port) const;

  const FabricCheck& check_;
  std::optional<PortLookup> lookup_;
};

}  // namespace rdmakit
