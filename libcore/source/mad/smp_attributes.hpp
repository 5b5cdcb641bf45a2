#pragma once

#include <span>
#include <string>

#include "model/fabric/fabric.hpp"

namespace rdmakit {

/// An SMP's 64 bytes of attribute data.
using SmpData = std::span<const uint8_t>;

std::string smp_attribute_name(uint64_t attribute);

struct NodeInfo {
  Guid guid = 0;
  Guid port_guid = 0;
  NodeType type = NodeType::unknown;
  PortNumber port_count = 0;
  PortNumber entry_port = 0;  ///< The port by which the query came in.
  uint32_t vendor_id = 0;
  uint16_t device_id = 0;

  bool plausible() const;
};
NodeInfo decode_node_info(SmpData data);
void apply_node_info(FabricNode& node, const NodeInfo& info);
std::string decode_description(SmpData data);

/// The part of PortInfo that a switch gives only for port 0, and that holds for all of its ports.
struct PortManagement {
  std::optional<Lid> lid;
  uint8_t lmc = 0;
  bool extended_speeds = false;
  bool extended_speeds_2 = false;
};
PortManagement decode_port_management(SmpData port_info);

/// Sets the states, and for a port with a link its rate and abilities. Without `management` the speed
/// cannot be told, so the rate stays unknown.
void apply_port_info(FabricPort& port, SmpData port_info, const std::optional<PortManagement>& management);

/// FDR10 shows as QDR in PortInfo; only Mellanox's extended PortInfo tells them apart.
bool may_be_fdr10(const FabricPort& port);
void apply_mellanox_port_info(FabricPort& port, SmpData data);

}  // namespace rdmakit
