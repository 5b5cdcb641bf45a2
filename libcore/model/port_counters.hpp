#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "model/counter_info.hpp"

namespace rdmakit {

/// The counters that InfiniBand defines for every port, in the order of port_counters().
enum class PortCounter : uint8_t {
  symbol_errors,
  link_recoveries,
  link_downed,
  rcv_errors,
  rcv_remote_physical_errors,
  rcv_switch_relay_errors,
  xmit_discards,
  xmit_constraint_errors,
  rcv_constraint_errors,
  link_integrity_errors,
  buffer_overruns,
  qp1_dropped,
  vl15_dropped,
  xmit_wait,
  xmit_data,
  rcv_data,
  xmit_packets,
  rcv_packets,
  unicast_xmit_packets,
  unicast_rcv_packets,
  multicast_xmit_packets,
  multicast_rcv_packets,
  local_physical_errors,
  malformed_packet_errors,
  buffer_overrun_errors,
  dlid_mapping_errors,
  vl_mapping_errors,
  looping_errors,
  inactive_discards,
  neighbor_mtu_discards,
  lifetime_discards,
  hoq_lifetime_discards,
};
constexpr size_t port_counter_count = static_cast<size_t>(PortCounter::hoq_lifetime_discards) + 1;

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
