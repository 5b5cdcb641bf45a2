#pragma once

#include <algorithm>
#include <optional>

#include "model/delta.hpp"
#include "model/host/ethernet_counters.hpp"

namespace rdmakit {

/// From here on, pauses cost a job a noticeable part of its bandwidth.
constexpr double heavy_pause_share = 0.25;

/// A priority, or the whole link, and how far its counter rose.
struct PauseRise {
  EthernetKey key;
  uint64_t count = 0;

  /// For a time: its share of the interval.
  double share_of(double seconds) const { return std::min(1.0, static_cast<double>(count) / 1e6 / seconds); }
};

/// The one that rose most. Nothing unless both readings have the counter for some priority.
inline std::optional<PauseRise> largest_rise(const Delta<EthernetKey>& delta, EthernetCounter counter) {
  std::optional<PauseRise> largest;
  delta.for_each([&](const EthernetKey& key, const Change& change) {
    // After a fall, the driver may have started again from any value.
    if (key.counter != counter || change.is_total || change.cleared_from) return;
    if (!largest || change.count > largest->count) largest = PauseRise{key, change.count};
  });
  return largest;
}

}  // namespace rdmakit
