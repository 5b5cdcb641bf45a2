#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "model/counter_reading.hpp"
#include "model/host/counter.hpp"

namespace rdmakit {

/// The totals that mean the same on every driver.
enum class Traffic { tx_bytes, rx_bytes, tx_packets, rx_packets };
inline constexpr std::array traffic_totals{Traffic::tx_bytes, Traffic::rx_bytes, Traffic::tx_packets,
                                           Traffic::rx_packets};
std::string_view to_string(Traffic total);

/// Where a total comes from: `scale` times the sum of some counters.
struct TrafficSource {
  CounterGroup group = CounterGroup::standard;
  std::vector<std::string_view> names;
  uint64_t scale = 1;

  bool operator==(const TrafficSource&) const = default;
};

using HasCounter = std::function<bool(CounterGroup, std::string_view name)>;

/// The best source among the counters that a port has and can read. It goes by the counters' names, so a
/// renamed device or an unknown driver makes no difference.
std::optional<TrafficSource> find_traffic_source(Traffic total, const HasCounter& has);

/// Whether any driver's totals come from this counter.
bool may_give_traffic(CounterGroup group, std::string_view name);

/// Nothing if the port cannot give it, or it does not fit 64 bits.
std::optional<CounterReading> traffic_reading(const Counters& counters, Traffic total);
std::optional<CounterReading> traffic_reading(const Counters& counters, const TrafficSource& source);
std::optional<uint64_t> traffic_total(const Counters& counters, Traffic total);

}  // namespace rdmakit
