#include "source/mad/pma_layouts.hpp"

#include <algorithm>

namespace rdmakit {
namespace {

/// Where a counter stands in an attribute, and the bit that clears it. Bits from 16 are CounterSelect2's.
struct Placement {
  MAD_FIELDS field = IB_NO_FIELD;
  unsigned select_bit = 0;
};

struct CounterLayout {
  PortCounter counter;
  CounterBlock block;  ///< Of the narrow counter.
  Placement narrow;
  Placement wide;  ///< In PortCountersExtended.
};

using enum CounterBlock;
constexpr unsigned second_select = 16;

// clang-format off
constexpr std::array<CounterLayout, port_counter_count> counter_layouts{{
  {PortCounter::symbol_errors,              basic, {IB_PC_ERR_SYM_F, 0},         {IB_PC_EXT_ERR_SYM_F, 16}},
  {PortCounter::link_recoveries,            basic, {IB_PC_LINK_RECOVERS_F, 1},   {IB_PC_EXT_LINK_RECOVERS_F, 17}},
  {PortCounter::link_downed,                basic, {IB_PC_LINK_DOWNED_F, 2},     {IB_PC_EXT_LINK_DOWNED_F, 18}},
  {PortCounter::rcv_errors,                 basic, {IB_PC_ERR_RCV_F, 3},         {IB_PC_EXT_ERR_RCV_F, 19}},
  {PortCounter::rcv_remote_physical_errors, basic, {IB_PC_ERR_PHYSRCV_F, 4},     {IB_PC_EXT_ERR_PHYSRCV_F, 20}},
  {PortCounter::rcv_switch_relay_errors,    basic, {IB_PC_ERR_SWITCH_REL_F, 5},  {IB_PC_EXT_ERR_SWITCH_REL_F, 21}},
  {PortCounter::xmit_discards,              basic, {IB_PC_XMT_DISCARDS_F, 6},    {IB_PC_EXT_XMT_DISCARDS_F, 22}},
  {PortCounter::xmit_constraint_errors,     basic, {IB_PC_ERR_XMTCONSTR_F, 7},   {IB_PC_EXT_ERR_XMTCONSTR_F, 23}},
  {PortCounter::rcv_constraint_errors,      basic, {IB_PC_ERR_RCVCONSTR_F, 8},   {IB_PC_EXT_ERR_RCVCONSTR_F, 24}},
  {PortCounter::link_integrity_errors,      basic, {IB_PC_ERR_LOCALINTEG_F, 9},  {IB_PC_EXT_ERR_LOCALINTEG_F, 25}},
  {PortCounter::buffer_overruns,            basic, {IB_PC_ERR_EXCESS_OVR_F, 10}, {IB_PC_EXT_ERR_EXCESS_OVR_F, 26}},
  {PortCounter::vl15_dropped,               basic, {IB_PC_VL15_DROPPED_F, 11},   {IB_PC_EXT_VL15_DROPPED_F, 27}},
  {PortCounter::xmit_wait,                  basic, {IB_PC_XMT_WAIT_F, 16},       {IB_PC_EXT_XMT_WAIT_F, 28}},
  {PortCounter::qp1_dropped,                basic, {IB_PC_QP1_DROP_F, 17},       {IB_PC_EXT_QP1_DROP_F, 29}},
  {PortCounter::xmit_data,                  basic, {IB_PC_XMT_BYTES_F, 12},      {IB_PC_EXT_XMT_BYTES_F, 0}},
  {PortCounter::rcv_data,                   basic, {IB_PC_RCV_BYTES_F, 13},      {IB_PC_EXT_RCV_BYTES_F, 1}},
  {PortCounter::xmit_packets,               basic, {IB_PC_XMT_PKTS_F, 14},       {IB_PC_EXT_XMT_PKTS_F, 2}},
  {PortCounter::rcv_packets,                basic, {IB_PC_RCV_PKTS_F, 15},       {IB_PC_EXT_RCV_PKTS_F, 3}},
  {PortCounter::unicast_xmit_packets,       basic, {},                           {IB_PC_EXT_XMT_UPKTS_F, 4}},
  {PortCounter::unicast_rcv_packets,        basic, {},                           {IB_PC_EXT_RCV_UPKTS_F, 5}},
  {PortCounter::multicast_xmit_packets,     basic, {},                           {IB_PC_EXT_XMT_MPKTS_F, 6}},
  {PortCounter::multicast_rcv_packets,      basic, {},                           {IB_PC_EXT_RCV_MPKTS_F, 7}},
  {PortCounter::local_physical_errors,      receive_details, {IB_PC_RCV_LOCAL_PHY_ERR_F, 0}},
  {PortCounter::malformed_packet_errors,    receive_details, {IB_PC_RCV_MALFORMED_PKT_ERR_F, 1}},
  {PortCounter::buffer_overrun_errors,      receive_details, {IB_PC_RCV_BUF_OVR_ERR_F, 2}},
  {PortCounter::dlid_mapping_errors,        receive_details, {IB_PC_RCV_DLID_MAP_ERR_F, 3}},
  {PortCounter::vl_mapping_errors,          receive_details, {IB_PC_RCV_VL_MAP_ERR_F, 4}},
  {PortCounter::looping_errors,             receive_details, {IB_PC_RCV_LOOPING_ERR_F, 5}},
  {PortCounter::inactive_discards,          discard_details, {IB_PC_XMT_INACT_DISC_F, 0}},
  {PortCounter::neighbor_mtu_discards,      discard_details, {IB_PC_XMT_NEIGH_MTU_DISC_F, 1}},
  {PortCounter::lifetime_discards,          discard_details, {IB_PC_XMT_SW_LIFE_DISC_F, 2}},
  {PortCounter::hoq_lifetime_discards,      discard_details, {IB_PC_XMT_SW_HOL_DISC_F, 3}},
}};
// clang-format on

const Placement& placement_in(CounterBlock block, const CounterLayout& layout) {
  static constexpr Placement nowhere;
  return block == extended ? layout.wide : block == layout.block ? layout.narrow : nowhere;
}

const CounterLayout& layout_of(PortCounter counter) {
  return *std::find_if(counter_layouts.begin(), counter_layouts.end(),
                       [counter](const CounterLayout& layout) { return layout.counter == counter; });
}

}  // namespace

PmaCapabilities decode_capabilities(Payload class_port_info) {
  const uint64_t mask = field(class_port_info, IB_CPI_CAPMASK_F);
  const auto has = [mask](unsigned bit) { return (mask >> bit & 1) != 0; };
  const bool extended_traffic = has(9) || has(10);
  const bool additional_counters = (field(class_port_info, IB_CPI_CAPMASK2_F) & 2) != 0;
  return {extended_traffic, has(9), extended_traffic && additional_counters, has(12), has(15)};
}

RawCounters decode_counter_block(CounterBlock block, Payload data) {
  RawCounters counters;
  counters.reserve(counter_layouts.size());
  for (const CounterLayout& layout : counter_layouts) {
    const MAD_FIELDS place = placement_in(block, layout).field;
    if (place != IB_NO_FIELD) counters.emplace_back(layout.counter, field(data, place));
  }
  return counters;
}

bool keeps(const PmaCapabilities& agent, CounterBlock block, PortCounter counter) {
  const CounterLayout& layout = layout_of(counter);
  if (placement_in(block, layout).field == IB_NO_FIELD) return false;
  if (counter == PortCounter::xmit_wait && !agent.xmit_wait) return false;
  if (counter == PortCounter::qp1_dropped && !agent.qp1_dropped) return false;
  if (block != extended) return true;
  if (layout.narrow.field == IB_NO_FIELD) return agent.cast_counters;
  return layout.wide.select_bit >= second_select ? agent.extended_errors : agent.extended_traffic;
}

uint32_t clearing_mask(const PmaCapabilities& agent, CounterBlock block, const CounterSet& counters) {
  uint32_t mask = 0;
  for (const CounterLayout& layout : counter_layouts) {
    if (counters.contains(layout.counter) && keeps(agent, block, layout.counter))
      mask |= 1U << placement_in(block, layout).select_bit;
  }
  return mask;
}

void write_clearing_mask(std::span<uint8_t> payload, CounterBlock block, uint32_t mask) {
  set_field(payload, IB_PC_COUNTER_SELECT_F, mask & 0xffff);  // It is at one place in every block.
  if (block == basic) set_field(payload, IB_PC_COUNTER_SELECT2_F, mask >> second_select);
  if (block == extended) set_field(payload, IB_PC_EXT_COUNTER_SELECT2_F, mask >> second_select);
}

}  // namespace rdmakit
