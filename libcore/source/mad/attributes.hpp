#pragma once

#include <string>

#include "model/fabric/hosts.hpp"
#include "source/mad/pma_layouts.hpp"
#include "source/mad/smp_layouts.hpp"
#include "source/mad/vendor_layouts.hpp"

// Every attribute that the tools ask for. Queries, gaps and decoding all follow from these rows.
namespace rdmakit {

/// A node has one agent of each kind. Each kind has its own management classes.
enum class AgentKind { subnet, performance, vendor };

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
  bool offers_registers = false;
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
  /// For one of NVIDIA's registers, which all travel in one attribute.
  RegisterChoice choice;
  RegisterIndex index = RegisterIndex::none;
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
inline bool by_nvidia(const Capabilities& of) {
  return is_by_nvidia(of.node) && !is_built_in(of.node);
}
inline bool if_registers(const Capabilities& of) {
  return by_nvidia(of) && of.offers_registers;
}
inline bool if_registers_of_switch(const Capabilities& of) {
  return if_registers(of) && of.node.is_switch();
}

/// AccessRegisterGMP. NVIDIA's two other ways to a register are never used: one travels as a Set even when it
/// reads, and through the other a mere read can take a lock in the chip.
constexpr AttributeInfo nvidia_register(std::string_view name, RegisterChoice choice, RegisterIndex index,
                                        bool (*is_offered)(const Capabilities&) = if_registers) {
  return {name, AgentKind::vendor, 0x51, Addressing::whole_node, is_offered, true, choice, index};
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
inline constexpr Attribute<PKeyBlock> partition_table{
    {"P_KeyTable", AgentKind::subnet, 0x16, Addressing::modifier, by_all, true}, decode_partition_block};
inline constexpr Attribute<ForwardingTables::Block> forwarding_table{
    {"LinearForwardingTable", AgentKind::subnet, 0x19, Addressing::modifier, by_switches}, decode_table_block};
inline constexpr Attribute<ManagerInfo> manager_info{
    {"SMInfo", AgentKind::subnet, 0x20, Addressing::whole_node, by_all}, decode_manager_info};
inline constexpr Attribute<bool> adaptive_routing{
    {"AdaptiveRoutingInfo", AgentKind::subnet, 0xff20, Addressing::whole_node, by_recent_mellanox, true}, decode_adaptive_routing};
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
inline constexpr Attribute<std::optional<GeneralInfo>> general_info{
    {"GeneralInfo", AgentKind::vendor, 0x17, Addressing::whole_node, by_nvidia, true}, decode_general_info};
inline constexpr Attribute<uint16_t> port_mapping{
    nvidia_register("PLIB", {0x500a}, RegisterIndex::local_port, if_registers_of_switch), decode_port_mapping};
inline constexpr Attribute<std::optional<LaneMapping>> lane_mapping{
    nvidia_register("PMLP", {0x5002}, RegisterIndex::local_port), decode_lane_mapping};
inline constexpr Attribute<std::optional<BitErrors>> bit_errors{
    nvidia_register("PPCNT", {.id = 0x5008, .group = 0x16}, RegisterIndex::local_port), decode_bit_errors};
inline constexpr Attribute<std::optional<FecMode>> fec_mode{
    nvidia_register("PDDR operation", {.id = 0x5031, .page = 0}, RegisterIndex::local_port), decode_fec_mode};
inline constexpr Attribute<std::optional<Cage>> cage{
    nvidia_register("PDDR module", {.id = 0x5031, .page = 3, .in_microwatts = true}, RegisterIndex::local_port), decode_cage};
inline constexpr Attribute<LinkDownCause> link_down_cause{
    nvidia_register("PDDR link-down", {.id = 0x5031, .page = 6}, RegisterIndex::local_port), decode_link_down_cause};
inline constexpr Attribute<ChipHeat> chip_heat{
    nvidia_register("MTMP", {0x900a}, RegisterIndex::none), decode_chip_heat};
inline constexpr Attribute<std::optional<ChassisLabel>> chassis_label{
    nvidia_register("MSGI", {0x9021}, RegisterIndex::none), decode_chassis_label};
inline constexpr Attribute<uint16_t> tachometers{
    nvidia_register("MFCR", {0x9001}, RegisterIndex::none, if_registers_of_switch), decode_tachometers};
inline constexpr Attribute<uint16_t> fan_rpm{
    nvidia_register("MFSM", {0x9003}, RegisterIndex::tachometer, if_registers_of_switch), decode_fan_rpm};
// clang-format on

/// Those that libibnetdisc asks for too, and names only by their ids.
inline constexpr std::array<const AttributeInfo*, 5> of_discovery{&node_description, &node_info, &switch_info,
                                                                  &port_info, &mellanox_port_info};
/// In the order of CounterBlock.
inline constexpr std::array of_counter_blocks{&port_counters, &port_counters_extended, &receive_error_details,
                                              &transmit_discard_details};

}  // namespace attribute
}  // namespace rdmakit
