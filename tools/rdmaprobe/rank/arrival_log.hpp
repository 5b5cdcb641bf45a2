#pragma once

#include <unordered_map>

#include "rdmaprobe/wire/messages.hpp"

namespace rdmakit::probe {

/// The odd-numbered probes of a flow are the large ones.
constexpr ProbeSize size_of_probe(uint32_t number) {
  return number % 2 == 0 ? small_probe : large_probe;
}

/// What has arrived at one adapter. A full receive queue drops probes just as a bad cable does, so those that
/// went missing around such a moment are excused.
class ArrivalLog {
 public:
  struct Arrival {
    uint32_t flow = 0;
    uint32_t number = 0;
    int64_t delay_ns = 0;
    int64_t slack_ns = 0;
    uint8_t hop_limit = 0;
  };

  void add(const Arrival& arrival);
  /// Some that came after all which have been added may have found no room.
  void note_overflow() { ++overflows_; }
  HeardOnAdapter account() const;

 private:
  struct Flow {
    Arrivals arrivals;
    uint32_t overflows = 0;  ///< At its latest probe.
  };

  std::unordered_map<uint32_t, Flow> flows_;
  uint32_t overflows_ = 0;
};

/// Sets a sender's count against its receiver's. `arrivals` is null if none arrived.
FlowTally tally_of(CountBySize sent, const Arrivals* arrivals, bool has_overflowed);

}  // namespace rdmakit::probe
