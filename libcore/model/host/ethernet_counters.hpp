#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/host/counter.hpp"

/// The counters of a RoCE port that mean the same on every driver, and each driver's names for them.
namespace rdmakit {

/// In the order of the table.
enum class EthernetCounter : uint8_t {
  tx_pause_frames,
  rx_pause_frames,
  tx_pause_time,
  rx_pause_time,
  tx_pfc_frames,
  rx_pfc_frames,
  pause_storm_warnings,
  pause_storms,
  rx_discards,
  rx_priority_discards,
  rx_host_discards,
  crc_errors,
  symbol_errors,
  fec_uncorrectable_blocks,
  fec_corrected_blocks,
  fec_corrected_bits,
  link_downs,
  tx_priority_bytes,
  rx_priority_bytes,
  ecn_marked_packets,
  tx_cnps,
  rx_cnps,
};

/// Where a counter is read, and how finely.
enum class EthernetScope {
  pause,       ///< From ethtool, for the whole link or for a priority.
  priority,    ///< From ethtool, for a priority.
  traffic,     ///< Likewise.
  link,        ///< From ethtool.
  congestion,  ///< From the RDMA port's hw_counters.
};

struct EthernetCounterInfo {
  EthernetCounter id;
  EthernetScope scope;
  CounterInfo info;
  std::string_view unit;  ///< Of the drivers' own counters.
  std::string_view stem;  ///< Of its metric.

  bool is_time() const { return unit == "microseconds"; }
  std::string metric() const { return std::string("rdma_port_ethernet_").append(stem).append("_total"); }
};

std::span<const EthernetCounterInfo> ethernet_counters();
const EthernetCounterInfo& describe(EthernetCounter counter);

constexpr unsigned ethernet_priorities = 8;

struct EthernetKey {
  EthernetCounter counter{};
  std::optional<unsigned> priority;  ///< Nothing for the link as a whole.

  auto operator<=>(const EthernetKey&) const = default;  // NOLINT(modernize-use-nullptr)
};
/// Times are in microseconds.
using EthernetSample = Sample<EthernetKey>;

/// "crc_errors", or with its priority "rx_pause_frames/3".
std::string to_string(const EthernetKey& key);
std::optional<EthernetKey> parse_ethernet_key(std::string_view text);

/// Values under a driver's own names, as `ethtool -S` lists them.
using Statistics = std::vector<std::pair<std::string, uint64_t>>;

/// One of the drivers' names.
struct NativeCounter {
  std::string name;
  EthernetKey key;
  std::string_view drivers;
};
const std::vector<NativeCounter>& native_ethernet_counters();
/// Null for a name that gives none of our counters.
const NativeCounter* find_native_counter(std::string_view name);

/// Whether the statistic is about one queue or channel. A driver has thousands of those.
bool is_per_queue(std::string_view name);

/// It goes by names alone, so an unknown driver that uses one of them is understood too.
EthernetSample normalise(const Statistics& statistics);
/// ECN marks and CNPs.
EthernetSample congestion_sample(const Counters& counters);
bool counts_congestion(CounterGroup group, std::string_view name);

/// The priorities with PFC as bits, if the names give them away: mlx5 lists pause counters only for those.
std::optional<uint8_t> pfc_from_names(const Statistics& statistics);

}  // namespace rdmakit
