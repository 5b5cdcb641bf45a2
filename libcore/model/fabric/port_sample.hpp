#pragma once

#include <bitset>
#include <optional>

#include "model/port_counters.hpp"
#include "model/sample.hpp"

namespace rdmakit {

/// The standard counters of one port of the fabric.
using PortSample = Sample<PortCounter>;

/// A set of standard counters.
class CounterSet {
 public:
  bool contains(PortCounter counter) const { return bits_[static_cast<size_t>(counter)]; }
  void insert(PortCounter counter) { bits_[static_cast<size_t>(counter)] = true; }
  bool empty() const { return bits_.none(); }

 private:
  std::bitset<port_counter_count> bits_;
};

/// Records a counter that the hardware keeps twice: narrow in PortCounters, and 64 bits wide in
/// PortCountersExtended. Leave out the one that the port does not have.
void set_from_narrow_and_wide(PortSample& sample, PortCounter counter, std::optional<uint64_t> narrow,
                              std::optional<uint64_t> wide);

}  // namespace rdmakit
