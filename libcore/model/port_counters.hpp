#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "model/counter_info.hpp"

namespace rdmakit {

/// The counters that InfiniBand defines for every port, in the order of port_counters(). A history stores
/// each under its number, so no number may change. A new counter takes the next one, and the last row.
enum class PortCounter : uint8_t {
  symbol_errors = 0,
  link_recoveries = 1,
  link_downed = 2,
  rcv_errors = 3,
  rcv_remote_physical_errors = 4,
  rcv_switch_relay_errors = 5,
  xmit_discards = 6,
  xmit_constraint_errors = 7,
  rcv_constraint_errors = 8,
  link_integrity_errors = 9,
  buffer_overruns = 10,
  qp1_dropped = 11,
  vl15_dropped = 12,
  xmit_wait = 13,
  xmit_data = 14,
  rcv_data = 15,
  xmit_packets = 16,
  rcv_packets = 17,
  unicast_xmit_packets = 18,
  unicast_rcv_packets = 19,
  multicast_xmit_packets = 20,
  multicast_rcv_packets = 21,
  local_physical_errors = 22,
  malformed_packet_errors = 23,
  buffer_overrun_errors = 24,
  dlid_mapping_errors = 25,
  vl_mapping_errors = 26,
  looping_errors = 27,
  inactive_discards = 28,
  neighbor_mtu_discards = 29,
  lifetime_discards = 30,
  hoq_lifetime_discards = 31,
};
constexpr size_t port_counter_count = 32;

struct PortCounterInfo {
  PortCounter id;
  std::string_view sysfs_name;  ///< Its file in a port's counters/ directory, if it has one.
  std::string_view metric;      ///< Its metric, without prefix and _total. Words are exported as bytes.
  /// Named as perfquery names it. The width is the narrowest in use; at all ones the counter sticks.
  CounterInfo info;
  /// What older releases of infiniband-diags, or ibdiagnet, call it.
  std::array<std::string_view, 2> other_names{};
};

std::span<const PortCounterInfo, port_counter_count> port_counters();

inline const PortCounterInfo& describe(PortCounter counter) {
  return port_counters()[static_cast<size_t>(counter)];
}

/// By any of its names, in any letter case.
std::optional<PortCounter> find_port_counter(std::string_view name);

}  // namespace rdmakit
