#include "source/mad/smp_layouts.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"

#include "model/fabric/physical.hpp"

namespace rdmakit {
namespace {

/// LinkSpeedExtActive2 and its kin, which libibmad knows only from version 49.
constexpr size_t speeds_2_byte = 56;
constexpr uint8_t speeds_2_active = 0x60;
constexpr uint8_t speeds_2_supported = 0x18;
constexpr uint8_t speeds_2_enabled = 0x07;

constexpr uint16_t speed_bit(LinkSpeed speed) {
  return static_cast<uint16_t>(1U << static_cast<unsigned>(speed));
}

PortInfo::Speeds decode_speeds(Payload data, MAD_FIELDS first, MAD_FIELDS extended,
                               uint8_t second_extension) {
  // The kernel and libibmad give XDR different codes in its field. It has no other speed, so any will do.
  return {static_cast<uint8_t>(field(data, first)), static_cast<uint8_t>(field(data, extended)),
          (data[speeds_2_byte] & second_extension) != 0};
}

/// As one mask of LinkSpeeds.
uint16_t speeds_mask(PortInfo::Speeds speeds, const PortManagement& management) {
  constexpr uint8_t extended_speeds_disabled = 30;
  unsigned mask = speeds.first & 7U;
  if (management.extended_speeds && speeds.extended != extended_speeds_disabled)
    mask |= (speeds.extended & 15U) * speed_bit(LinkSpeed::fdr);
  if (management.extended_speeds_2 && speeds.xdr) mask |= speed_bit(LinkSpeed::xdr);
  return static_cast<uint16_t>(mask);
}

PortManagement decode_port_management(Payload data) {
  constexpr uint64_t is_sm = 0x2;
  constexpr uint64_t has_extended_speeds = 0x4000;
  constexpr uint64_t has_capability_mask_2 = 0x8000;
  constexpr uint64_t has_extended_speeds_2 = 0x0800;
  const uint64_t mask = field(data, IB_PORT_CAPMASK_F);
  const uint64_t mask_2 = (mask & has_capability_mask_2) != 0 ? field(data, IB_PORT_CAPMASK2_F) : 0;
  return {unicast_lid(field(data, IB_PORT_LID_F)),   static_cast<uint8_t>(field(data, IB_PORT_LMC_F)),
          (mask & has_extended_speeds) != 0,         (mask_2 & has_extended_speeds_2) != 0,
          unicast_lid(field(data, IB_PORT_SMLID_F)), (mask & is_sm) != 0};
}

}  // namespace

bool NodeInfo::plausible() const {
  constexpr PortNumber all_ports = 255;
  return type != NodeType::unknown && port_count != all_ports && entry_port <= port_count;
}

NodeInfo decode_node_info(Payload data) {
  const uint64_t type = field(data, IB_NODE_TYPE_F);
  return {field(data, IB_NODE_GUID_F),
          field(data, IB_NODE_PORT_GUID_F),
          type <= IB_NODE_ROUTER ? static_cast<NodeType>(type) : NodeType::unknown,
          static_cast<PortNumber>(field(data, IB_NODE_NPORTS_F)),
          static_cast<PortNumber>(field(data, IB_NODE_LOCAL_PORT_F)),
          static_cast<uint32_t>(field(data, IB_NODE_VENDORID_F)),
          static_cast<uint16_t>(field(data, IB_NODE_DEVID_F)),
          field(data, IB_NODE_SYSTEM_GUID_F)};
}

void apply_node_info(Node& node, const NodeInfo& info) {
  node.type = info.type;
  node.vendor_id = info.vendor_id;
  node.device_id = info.device_id;
  if (info.system_guid != 0) node.system_guid = info.system_guid;
}

std::string decode_description(Payload data) {
  const std::string_view text(reinterpret_cast<const char*>(data.data()), IB_SMP_DATA_SIZE);
  return std::string(trim(text.substr(0, text.find('\0'))));
}

SwitchInfo decode_switch_info(Payload data) {
  return {field(data, IB_SW_ENHANCED_PORT0_F) != 0, static_cast<Lid>(field(data, IB_SW_LINEAR_FDB_TOP_F))};
}

ForwardingTables::Block decode_table_block(Payload data) {
  ForwardingTables::Block block{};
  std::copy_n(data.begin(), block.size(), block.begin());
  return block;
}

PKeyBlock decode_partition_block(Payload data) {
  PKeyBlock block{};
  for (size_t index = 0; index < block.size(); ++index)
    block.at(index) = static_cast<PKey>(data[2 * index] << 8 | data[2 * index + 1]);
  return block;
}

bool decode_adaptive_routing(Payload data) {
  // The lowest bit of the first word.
  return (data[3] & 1) != 0;
}

ManagerInfo decode_manager_info(Payload data) {
  const uint64_t state = field(data, IB_SMINFO_STATE_F);
  const bool is_defined = state <= static_cast<uint64_t>(ManagerState::master);
  return {field(data, IB_SMINFO_GUID_F),
          is_defined ? std::optional(static_cast<ManagerState>(state)) : std::nullopt,
          static_cast<uint8_t>(field(data, IB_SMINFO_PRIO_F))};
}

PortInfo decode_port_info(Payload data) {
  return {
      port_state_from_code(field(data, IB_PORT_STATE_F)),
      physical_state_from_code(field(data, IB_PORT_PHYS_STATE_F)),
      decode_port_management(data),
      lanes_of_width_code(field(data, IB_PORT_LINK_WIDTH_ACTIVE_F)),
      lanes_of_width_code(field(data, IB_PORT_LINK_WIDTH_ENABLED_F) &
                          field(data, IB_PORT_LINK_WIDTH_SUPPORTED_F)),
      decode_speeds(data, IB_PORT_LINK_SPEED_ACTIVE_F, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, speeds_2_active),
      decode_speeds(data, IB_PORT_LINK_SPEED_SUPPORTED_F, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F,
                    speeds_2_supported),
      decode_speeds(data, IB_PORT_LINK_SPEED_ENABLED_F, IB_PORT_LINK_SPEED_EXT_ENABLED_F, speeds_2_enabled),
      field(data, IB_PORT_PART_EN_INB_F) != 0 || field(data, IB_PORT_PART_EN_OUTB_F) != 0};
}

void apply_port_management(Port& port, const PortManagement& management) {
  port.lid = management.lid;
  port.lmc = management.lmc;
  port.master_lid = management.master_lid;
  port.announces_manager = management.announces_manager;
}

void apply_port_info(Port& port, const PortInfo& info, const std::optional<PortManagement>& management) {
  port.state = info.state;
  port.physical_state = info.physical_state;
  port.rate.reset();
  if (!management) return;
  apply_port_management(port, *management);
  if (!port.link_is_up() || port.number == 0) return;

  const auto speed = fastest_in(speeds_mask(info.active, *management));
  if (std::has_single_bit(info.active_widths) && speed)
    port.rate = LinkRate{static_cast<uint8_t>(std::countr_zero(info.active_widths)), *speed};
  // All ones in an Enabled field means "whatever is supported".
  const uint16_t supported = speeds_mask(info.supported, *management);
  port.abilities = {info.enabled_widths,
                    static_cast<uint16_t>(speeds_mask(info.enabled, *management) & supported),
                    fastest_in(supported)};
}

bool has_mellanox_port_info(const Node& node) {
  constexpr uint32_t bull = 0x119f;
  // Chips before ConnectX-3 and SwitchX lack the attribute.
  const uint16_t device = node.device_id.value_or(0);
  const bool recent =
      node.is_switch() ? device >= 0xc738 : (device >= 0x1003 && device < 0x1100) || device >> 8 == 0xa2;
  return node.vendor_id == bull || (is_by_nvidia(node) && recent);
}

MellanoxPortInfo decode_mellanox_port_info(Payload data) {
  constexpr uint64_t fdr10 = 1;
  return {(field(data, IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F) & fdr10) != 0,
          (field(data, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & fdr10) != 0};
}

void apply_mellanox_port_info(Port& port, const MellanoxPortInfo& info) {
  if (info.fdr10_enabled) port.abilities.enabled_speeds |= speed_bit(LinkSpeed::fdr10);
  if (port.rate && info.fdr10_active) port.rate->speed = LinkSpeed::fdr10;
}

}  // namespace rdmakit
