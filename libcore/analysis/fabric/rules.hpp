#pragma once

#include <span>

#include "analysis/finding.hpp"

namespace rdmakit {

/// The rules of `ibfabricerr check`, in the order of fabric_rules().
enum class FabricRule {
  no_manager,
  silent_manager,
  two_masters,
  other_master,
  manager_failover,
  lossy_management,
  silent_switch,
  silent_ports,
  silent_node,
  silent_elsewhere,
  unread_node,
  stale_topology,
  switch_down,
  cable_down,
  host_down,
  link_lost_in_sweep,
  node_not_found,
  no_link,
  uplinks,
  bit_errors,
  high_ber,
  weak_lane,
  weak_light,
  strong_light,
  damage_elsewhere,
  link_flap,
  switch_restart,
  host_reboot,
  link_down_unknown,
  hot_module,
  hot_chip,
  fan_stopped,
  wrong_cable,
  node_replaced,
  rail,
  outside_plan,
  known_by_place,
  link_degraded,
  duplicate_guid,
  duplicate_lid,
  no_lid,
  link_not_active,
  config_errors,
  relay_errors,
  odd_firmware,
  route_loop,
  route_hole,
  route_dead_end,
  route_detour,
  route_imbalance,
  discards,
  link_down_discards,
  management_drops,
  counter_stuck,
  traffic_counter_stuck,
  congestion_root,
  transmit_wait,
};

std::span<const Rule* const> fabric_rules();
inline const Rule* describe(FabricRule rule) {
  return fabric_rules()[static_cast<size_t>(rule)];
}

}  // namespace rdmakit
