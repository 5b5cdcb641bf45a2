#pragma once

#include <string>

#include "model/fabric/managers.hpp"
#include "model/fabric/partitions.hpp"
#include "model/fabric/routes.hpp"
#include "source/mad/mad_field.hpp"

// What the subnet management attributes hold.
namespace rdmakit {

std::string decode_description(Payload data);

struct NodeInfo {
  Guid guid = 0;
  Guid port_guid = 0;
  NodeType type = NodeType::unknown;
  PortNumber port_count = 0;
  PortNumber entry_port = 0;  ///< The port by which the query came in.
  uint32_t vendor_id = 0;
  uint16_t device_id = 0;
  Guid system_guid = 0;

  bool plausible() const;
};
NodeInfo decode_node_info(Payload data);
void apply_node_info(Node& node, const NodeInfo& info);

struct SwitchInfo {
  bool enhanced_port_0 = false;  ///< Only such a port 0 has counters.
  Lid table_top = 0;
};
SwitchInfo decode_switch_info(Payload data);
ForwardingTables::Block decode_table_block(Payload data);

using PKeyBlock = std::array<PKey, 32>;
PKeyBlock decode_partition_block(Payload data);

/// NVIDIA's AdaptiveRoutingInfo: whether it is on.
bool decode_adaptive_routing(Payload data);

/// SMInfo, without its SM_Key, which must never leave the reply.
struct ManagerInfo {
  Guid port_guid = 0;
  std::optional<ManagerState> state;
  uint8_t priority = 0;
};
ManagerInfo decode_manager_info(Payload data);

/// The part of PortInfo that a switch gives only for port 0, and that holds for all of its ports.
struct PortManagement {
  std::optional<Lid> lid;
  uint8_t lmc = 0;
  bool extended_speeds = false;
  bool extended_speeds_2 = false;
  std::optional<Lid> master_lid;
  bool announces_manager = false;
};
void apply_port_management(Port& port, const PortManagement& management);

struct PortInfo {
  /// Three generations of fields. Only port 0's capabilities say which of them count.
  struct Speeds {
    uint8_t first = 0;
    uint8_t extended = 0;
    bool xdr = false;
  };

  PortState state = PortState::unknown;
  PhysicalState physical_state = PhysicalState::unknown;
  PortManagement management;
  uint16_t active_widths = 0;  ///< Bit n: n lanes.
  uint16_t enabled_widths = 0;
  Speeds active;
  Speeds supported;
  Speeds enabled;
  bool enforces_partitions = false;
};
PortInfo decode_port_info(Payload data);
/// Sets the states, and for a port with a link its rate and abilities. Without `management` the speed
/// cannot be told, so the rate stays unknown.
void apply_port_info(Port& port, const PortInfo& info, const std::optional<PortManagement>& management);

/// FDR10 shows as QDR in PortInfo; only Mellanox's extended PortInfo tells them apart.
struct MellanoxPortInfo {
  bool fdr10_enabled = false;
  bool fdr10_active = false;
};
bool has_mellanox_port_info(const Node& node);
MellanoxPortInfo decode_mellanox_port_info(Payload data);
void apply_mellanox_port_info(Port& port, const MellanoxPortInfo& info);

}  // namespace rdmakit
