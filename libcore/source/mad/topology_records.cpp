#include "source/mad/topology_records.hpp"

#include "base/error.hpp"
#include "source/mad/smp_attributes.hpp"

namespace rdmakit {
namespace {

void add_nodes(Fabric& fabric, const std::vector<NodeRecord>& records) {
  for (const NodeRecord& record : records) {
    const NodeInfo info = decode_node_info(record.node_info);
    if (!info.plausible()) throw UsageError("node {} has an impossible NodeInfo", guid_text(info.guid));
    FabricNode& node = fabric.node(info.guid);
    apply_node_info(node, info);
    node.name = decode_description(record.description);
    for (unsigned number = record.enhanced_port_0 ? 0 : 1; node.is_switch() && number <= info.port_count;
         ++number) {
      fabric.port(node, static_cast<PortNumber>(number)).port_guid = info.port_guid;
    }
  }
}

/// Null for a switch's base port 0, which has no counters and is not listed.
FabricPort* port_of(Fabric& fabric, Guid guid, PortNumber number) {
  FabricNode* node = fabric.find_node(guid);
  if (node == nullptr) throw UsageError("a port belongs to {}, which is not listed", guid_text(guid));
  if (!node->is_switch()) return &fabric.port(*node, number);
  if (number != 0 && node->find_port(number) == nullptr) {
    throw UsageError("switch {} has no port {}", guid_text(guid), number);
  }
  return node->find_port(number);
}

void report_what_is_missing(Fabric& fabric) {
  for (const FabricPort& port : fabric.ports()) {
    const bool unread = port.state == PortState::unknown;
    if (!unread && (port.peer != nullptr || port.number == 0 || !port.link_is_up())) continue;
    Gap gap = gap_at(unread ? GapKind::node_query : GapKind::silent_neighbor, port);
    gap.attribute = unread ? "PortInfo" : "NodeInfo";
    gap.reason = "no answer";
    fabric.gaps.push_back(std::move(gap));
  }
}

}  // namespace

Fabric fabric_from_records(const TopologyRecords& records) {
  constexpr SmpBytes lost{};
  Fabric fabric;
  add_nodes(fabric, records.nodes);
  std::unordered_map<Guid, std::optional<PortManagement>> switches;
  for (const PortRecord& record : records.ports) {
    if (record.number == 0 && record.port_info != lost)
      switches[record.node_guid] = decode_port_management(record.port_info);
  }
  for (FabricPort& port : fabric.ports()) {
    if (const auto& management = switches[port.node->guid]) port.lid = management->lid;
  }
  for (const PortRecord& record : records.ports) {
    FabricPort* port = port_of(fabric, record.node_guid, record.number);
    if (port == nullptr) continue;
    port->port_guid = record.port_guid;
    apply_port_info(
        *port, record.port_info,
        port->node->is_switch() ? switches[record.node_guid] : decode_port_management(record.port_info));
    apply_mellanox_port_info(*port, record.mellanox_port_info);
    FabricPort* peer = record.has_peer ? port_of(fabric, record.peer_node_guid, record.peer_number) : nullptr;
    if (peer != nullptr) connect(*port, *peer);
  }
  report_what_is_missing(fabric);
  return fabric;
}

}  // namespace rdmakit
