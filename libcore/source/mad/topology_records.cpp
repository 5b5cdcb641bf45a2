#include "source/mad/topology_records.hpp"

#include "base/error.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "source/mad/attributes.hpp"

namespace rdmakit {
namespace {

void add_nodes(SweepBuilder& builder, const std::vector<NodeRecord>& records) {
  for (const NodeRecord& record : records) {
    const NodeInfo info = decode_node_info(record.node_info);
    if (!info.plausible()) throw UsageError("node {} has an impossible NodeInfo", guid_text(info.guid));
    const NodeRef node = builder.add_node(info.guid);
    apply_node_info(builder.edit(node), info);
    builder.edit(node).name = decode_description(record.description);
    for (unsigned number = record.enhanced_port_0 ? 0 : 1; node->is_switch() && number <= info.port_count;
         ++number) {
      builder.edit(builder.add_port(node, static_cast<PortNumber>(number))).port_guid = info.port_guid;
    }
  }
}

/// None for a switch's base port 0, which has no counters and is not listed.
PortRef port_of(SweepBuilder& builder, Guid guid, PortNumber number) {
  const NodeRef node = builder.topology().find_node(guid);
  if (!node) throw UsageError("a port belongs to {}, which is not listed", guid_text(guid));
  if (!node->is_switch()) return builder.add_port(node, number);
  if (number != 0 && !node.port(number))
    throw UsageError("switch {} has no port {}", guid_text(guid), number);
  return node.port(number);
}

void report_what_is_missing(SweepBuilder& builder) {
  for (const PortRef port : builder.topology().ports()) {
    const bool unread = port->state == PortState::unknown;
    if (!unread && (port.peer() || port->number == 0 || !port->link_is_up())) continue;
    Gap gap = gap_at(unread ? GapKind::node_query : GapKind::silent_neighbor, port);
    gap.attribute = unread ? attribute::port_info.name : attribute::node_info.name;
    gap.reason = "no answer";
    builder.add_gap(std::move(gap));
  }
}

}  // namespace

Sweep sweep_from_records(const TopologyRecords& records) {
  constexpr SmpBytes lost{};
  SweepBuilder builder;
  add_nodes(builder, records.nodes);
  std::unordered_map<Guid, std::optional<PortManagement>> switches;
  for (const PortRecord& record : records.ports) {
    if (record.number == 0 && record.port_info != lost)
      switches[record.node_guid] = decode_port_info(record.port_info).management;
  }
  for (const PortRef port : builder.topology().ports()) {
    if (const auto& management = switches[port.node()->guid]) builder.edit(port).lid = management->lid;
  }
  for (const PortRecord& record : records.ports) {
    const PortRef port = port_of(builder, record.node_guid, record.number);
    if (!port) continue;
    const PortInfo info = decode_port_info(record.port_info);
    builder.edit(port).port_guid = record.port_guid;
    apply_port_info(builder.edit(port), info,
                    port.node()->is_switch() ? switches[record.node_guid] : info.management);
    apply_mellanox_port_info(builder.edit(port), decode_mellanox_port_info(record.mellanox_port_info));
    const PortRef peer =
        record.has_peer ? port_of(builder, record.peer_node_guid, record.peer_number) : PortRef();
    if (peer) builder.connect(port, peer);
  }
  report_what_is_missing(builder);
  return std::move(builder).finish();
}

}  // namespace rdmakit
