#include "source/mad/smp_attributes.hpp"

#include <fmt/format.h>

#include <bit>

#include "base/text.hpp"
#include "source/mad/packet.hpp"

namespace rdmakit {
namespace {

constexpr Lid first_multicast_lid = 0xc000;
/// LinkSpeedExtActive2 and its kin, which libibmad knows only from version 49.
constexpr size_t speeds_2_byte = 56;
constexpr uint8_t speeds_2_active = 0x60;
constexpr uint8_t speeds_2_supported = 0x18;
constexpr uint8_t speeds_2_enabled = 0x07;

constexpr uint16_t speed_bit(LinkSpeed speed) {
  return static_cast<uint16_t>(1U << static_cast<unsigned>(speed));
}

/// PortInfo's three generations of speed fields as one mask of LinkSpeeds.
uint16_t speeds_mask(SmpData info, const PortManagement& management, MAD_FIELDS first_field,
                     MAD_FIELDS extended_field, uint8_t second_extension) {
  constexpr uint64_t extended_speeds_disabled = 30;
  uint64_t mask = field(info, first_field) & 7;
  if (const uint64_t bits = field(info, extended_field);
      management.extended_speeds && bits != extended_speeds_disabled) {
    mask |= (bits & 15) * speed_bit(LinkSpeed::fdr);
  }
  // The kernel and libibmad give XDR different codes in this field. It has no other speed, so any will do.
  if (management.extended_speeds_2 && (info[speeds_2_byte] & second_extension) != 0)
    mask |= speed_bit(LinkSpeed::xdr);
  return static_cast<uint16_t>(mask);
}

}  // namespace

std::string smp_attribute_name(uint64_t attribute) {
  switch (attribute) {
    case IB_ATTR_NODE_DESC:
      return "NodeDescription";
    case IB_ATTR_NODE_INFO:
      return "NodeInfo";
    case IB_ATTR_SWITCH_INFO:
      return "SwitchInfo";
    case IB_ATTR_PORT_INFO:
      return "PortInfo";
    case IB_ATTR_MLNX_EXT_PORT_INFO:
      return "MlnxExtPortInfo";
    default:
      return fmt::format("attribute {:#x}", attribute);
  }
}

bool NodeInfo::plausible() const {
  constexpr PortNumber all_ports = 255;
  return type != NodeType::unknown && port_count != all_ports && entry_port <= port_count;
}

NodeInfo decode_node_info(SmpData data) {
  const uint64_t type = field(data, IB_NODE_TYPE_F);
  return {field(data, IB_NODE_GUID_F),
          field(data, IB_NODE_PORT_GUID_F),
          type <= IB_NODE_ROUTER ? static_cast<NodeType>(type) : NodeType::unknown,
          static_cast<PortNumber>(field(data, IB_NODE_NPORTS_F)),
          static_cast<PortNumber>(field(data, IB_NODE_LOCAL_PORT_F)),
          static_cast<uint32_t>(field(data, IB_NODE_VENDORID_F)),
          static_cast<uint16_t>(field(data, IB_NODE_DEVID_F))};
}

void apply_node_info(FabricNode& node, const NodeInfo& info) {
  node.type = info.type;
  node.vendor_id = info.vendor_id;
  node.device_id = info.device_id;
}

std::string decode_description(SmpData data) {
  const std::string_view text(reinterpret_cast<const char*>(data.data()), IB_SMP_DATA_SIZE);
  return std::string(trim(text.substr(0, text.find('\0'))));
}

PortManagement decode_port_management(SmpData port_info) {
  constexpr uint64_t has_extended_speeds = 0x4000;
  constexpr uint64_t has_capability_mask_2 = 0x8000;
  constexpr uint64_t has_extended_speeds_2 = 0x0800;
  const auto lid = static_cast<Lid>(field(port_info, IB_PORT_LID_F));
  const uint64_t mask = field(port_info, IB_PORT_CAPMASK_F);
  const uint64_t mask_2 = (mask & has_capability_mask_2) != 0 ? field(port_info, IB_PORT_CAPMASK2_F) : 0;
  return {lid != 0 && lid < first_multicast_lid ? std::optional(lid) : std::nullopt,
          static_cast<uint8_t>(field(port_info, IB_PORT_LMC_F)), (mask & has_extended_speeds) != 0,
          (mask_2 & has_extended_speeds_2) != 0};
}

void apply_port_info(FabricPort& port, SmpData port_info, const std::optional<PortManagement>& management) {
  port.state = port_state_from_code(field(port_info, IB_PORT_STATE_F));
  port.physical_state = physical_state_from_code(field(port_info, IB_PORT_PHYS_STATE_F));
  port.rate.reset();
  if (!management) return;
  port.lid = management->lid;
  port.lmc = management->lmc;
  if (!port.link_is_up() || port.number == 0) return;

  const uint16_t lanes = lanes_of_width_code(field(port_info, IB_PORT_LINK_WIDTH_ACTIVE_F));
  const auto speed = fastest_in(speeds_mask(port_info, *management, IB_PORT_LINK_SPEED_ACTIVE_F,
                                            IB_PORT_LINK_SPEED_EXT_ACTIVE_F, speeds_2_active));
  if (std::has_single_bit(lanes) && speed)
    port.rate = LinkRate{static_cast<uint8_t>(std::countr_zero(lanes)), *speed};

  const uint16_t supported = speeds_mask(port_info, *management, IB_PORT_LINK_SPEED_SUPPORTED_F,
                                         IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, speeds_2_supported);
  const uint16_t enabled = speeds_mask(port_info, *management, IB_PORT_LINK_SPEED_ENABLED_F,
                                       IB_PORT_LINK_SPEED_EXT_ENABLED_F, speeds_2_enabled);
  // All ones in an Enabled field means "whatever is supported".
  port.abilities = {lanes_of_width_code(field(port_info, IB_PORT_LINK_WIDTH_ENABLED_F) &
                                        field(port_info, IB_PORT_LINK_WIDTH_SUPPORTED_F)),
                    static_cast<uint16_t>(enabled & supported), fastest_in(supported)};
}

bool may_be_fdr10(const FabricPort& port) {
  constexpr uint32_t mellanox = 0x02c9;
  constexpr uint32_t bull = 0x119f;
  if (!port.rate || port.rate->speed != LinkSpeed::qdr) return false;
  // Chips before ConnectX-3 and SwitchX lack the attribute.
  const uint16_t device = port.node->device_id.value_or(0);
  const bool recent = port.node->is_switch() ? device >= 0xc738
                                             : (device >= 0x1003 && device < 0x1100) || device >> 8 == 0xa2;
  return port.node->vendor_id == bull || (port.node->vendor_id == mellanox && recent);
}

void apply_mellanox_port_info(FabricPort& port, SmpData data) {
  constexpr uint64_t fdr10 = 1;
  if ((field(data, IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F) & fdr10) != 0) {
    port.abilities.enabled_speeds |= speed_bit(LinkSpeed::fdr10);
  }
  if (port.rate && (field(data, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & fdr10) != 0)
    port.rate->speed = LinkSpeed::fdr10;
}

}  // namespace rdmakit
