#pragma once

#include <string>

#include "source/mad/pma_layouts.hpp"
#include "source/mad/smp_layouts.hpp"

// Every attribute that the tools ask for. Queries, gaps and decoding all follow from these rows.
namespace rdmakit {

/// A node has one agent of each kind. Each kind has its own management classes and its own window.
enum class AgentKind { subnet, performance };

/// How a query says which part of a node it is about.
enum class Addressing {
  whole_node,
  modifier,     ///< In the header's 32-bit attribute modifier: a port, or a block of a table.
  port_select,  ///< In the payload's PortSelect, which the reply repeats.
};

/// What is known of a node before it is asked.
struct Capabilities {
  const Node& node;
  PmaCapabilities pma;
};

struct AttributeInfo {
  std::string_view name;
  AgentKind agent;
  uint16_t id;
  Addressing addressing;
  /// Whether a node may be asked for it. Some agents answer an unknown attribute with silence.
  bool (*is_offered)(const Capabilities&);
  /// A node need not have it, so a refusal is an answer and leaves no gap.
  bool may_be_refused = false;
};

template <class Value>
struct Attribute : AttributeInfo {
  Value (*decode)(Payload);
};

namespace attribute {

constexpr bool by_all(const Capabilities& /*of*/) {
  return true;
}
inline bool by_switches(const Capabilities& of) {
  return of.node.is_switch();
}
inline bool by_recent_mellanox(const Capabilities& of) {
  return has_mellanox_port_info(of.node);
}
constexpr bool if_extended(const Capabilities& of) {
  return of.pma.extended_traffic;
}

// clang-format off
inline constexpr Attribute<std::string> node_description{
    {"NodeDescription", AgentKind::subnet, 0x10, Addressing::whole_node, by_all}, decode_description};
inline constexpr Attribute<NodeInfo> node_info{
    {"NodeInfo", AgentKind::subnet, 0x11, Addressing::whole_node, by_all}, decode_node_info};
inline constexpr Attribute<SwitchInfo> switch_info{
    {"SwitchInfo", AgentKind::subnet, 0x12, Addressing::whole_node, by_switches}, decode_switch_info};
inline constexpr Attribute<PortInfo> port_info{
    {"PortInfo", AgentKind::subnet, 0x15, Addressing::modifier, by_all}, decode_port_info};
inline constexpr Attribute<ForwardingTables::Block> forwarding_table{
    {"LinearForwardingTable", AgentKind::subnet, 0x19, Addressing::modifier, by_switches}, decode_table_block};
inline constexpr Attribute<ManagerInfo> manager_info{
    {"SMInfo", AgentKind::subnet, 0x20, Addressing::whole_node, by_all}, decode_manager_info};
inline constexpr Attribute<MellanoxPortInfo> mellanox_port_info{
    {"MlnxExtPortInfo", AgentKind::subnet, 0xff90, Addressing::modifier, by_recent_mellanox, true}, decode_mellanox_port_info};
inline constexpr Attribute<PmaCapabilities> class_port_info{
    {"ClassPortInfo", AgentKind::performance, 0x01, Addressing::whole_node, by_all}, decode_capabilities};
inline constexpr Attribute<RawCounters> port_counters{
    {"PortCounters", AgentKind::performance, 0x12, Addressing::port_select, by_all}, decode_counters<CounterBlock::basic>};
inline constexpr Attribute<RawCounters> port_counters_extended{
    {"PortCountersExtended", AgentKind::performance, 0x1d, Addressing::port_select, if_extended}, decode_counters<CounterBlock::extended>};
inline constexpr Attribute<RawCounters> receive_error_details{
    {"PortRcvErrorDetails", AgentKind::performance, 0x15, Addressing::port_select, by_all, true}, decode_counters<CounterBlock::receive_details>};
inline constexpr Attribute<RawCounters> transmit_discard_details{
    {"PortXmitDiscardDetails", AgentKind::performance, 0x16, Addressing::port_select, by_all, true}, decode_counters<CounterBlock::discard_details>};
// clang-format on

/// Those that libibnetdisc asks for too, and names only by their ids.
inline constexpr std::array<const AttributeInfo*, 5> of_discovery{&node_description, &node_info, &switch_info,
                                                                  &port_info, &mellanox_port_info};
/// In the order of CounterBlock.
inline constexpr std::array of_counter_blocks{&port_counters, &port_counters_extended, &receive_error_details,
                                              &transmit_discard_details};

}  // namespace attribute
}  // namespace rdmakit
