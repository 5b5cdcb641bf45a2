#include "source/mad/pma_attributes.hpp"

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
  uint16_t attribute;  ///< Of the narrow counter.
  Placement narrow;
  Placement wide;  ///< In PortCountersExtended.
};

constexpr uint16_t basic = IB_GSI_PORT_COUNTERS;
constexpr uint16_t extended = IB_GSI_PORT_COUNTERS_EXT;
constexpr uint16_t receive_details = IB_GSI_PORT_RCV_ERROR_DETAILS;
constexpr uint16_t discard_details = IB_GSI_PORT_XMIT_DISCARD_DETAILS;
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
  {PortCounter::unicast_xmit_packets,       0,     {},                           {IB_PC_EXT_XMT_UPKTS_F, 4}},
  {PortCounter::unicast_rcv_packets,        0,     {},                           {IB_PC_EXT_RCV_UPKTS_F, 5}},
  {PortCounter::multicast_xmit_packets,     0,     {},                           {IB_PC_EXT_XMT_MPKTS_F, 6}},
  {PortCounter::multicast_rcv_packets,      0,     {},                           {IB_PC_EXT_RCV_MPKTS_F, 7}},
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

bool is_offered(PortCounter counter, const PmaCapabilities& capabilities) {
  if (counter == PortCounter::xmit_wait) return capabilities.xmit_wait;
  return counter != PortCounter::qp1_dropped || capabilities.qp1_dropped;
}

bool has_wide_form(const CounterLayout& layout, const PmaCapabilities& capabilities) {
  if (layout.wide.field == IB_NO_FIELD) return false;
  if (layout.narrow.field == IB_NO_FIELD) return capabilities.cast_counters;
  return layout.wide.select_bit >= second_select ? capabilities.extended_errors
                                                 : capabilities.extended_traffic;
}

}  // namespace

PmaCapabilities decode_capabilities(std::span<const uint8_t> class_port_info) {
  const uint64_t mask = field(class_port_info, IB_CPI_CAPMASK_F);
  const auto has = [mask](unsigned bit) { return (mask >> bit & 1) != 0; };
  const bool extended_traffic = has(9) || has(10);
  const bool additional_counters = (field(class_port_info, IB_CPI_CAPMASK2_F) & 2) != 0;
  return {extended_traffic, has(9), extended_traffic && additional_counters, has(12), has(15)};
}

std::string pma_attribute_name(uint16_t attribute) {
  switch (attribute) {
    case basic:
      return "PortCounters";
    case extended:
      return "PortCountersExtended";
    case receive_details:
      return "PortRcvErrorDetails";
    case discard_details:
      return "PortXmitDiscardDetails";
    default:
      return "ClassPortInfo";
  }
}

std::vector<uint16_t> main_attributes(const PmaCapabilities& capabilities) {
  if (capabilities.extended_errors) return {extended};
  if (capabilities.extended_traffic) return {basic, extended};
  return {basic};
}

void decode_counters(CounterValues& values, uint16_t attribute, std::span<const uint8_t> payload,
                     const PmaCapabilities& capabilities) {
  for (const CounterLayout& layout : counter_layouts) {
    const bool wide = has_wide_form(layout, capabilities);
    if (attribute != (wide ? extended : layout.attribute) || !is_offered(layout.counter, capabilities))
      continue;
    const uint64_t value = field(payload, wide ? layout.wide.field : layout.narrow.field);
    values.set(layout.counter, value, value == all_ones(wide ? 64 : describe(layout.counter).info.bits));
  }
}

std::vector<Query> clearing_queries(PortNumber port, const CounterSet& counters,
                                    const PmaCapabilities& capabilities) {
  std::vector<Query> queries;
  const auto select = [&](uint16_t attribute, unsigned bit) {
    auto query = std::find_if(queries.begin(), queries.end(),
                              [&](const Query& q) { return q.attribute == attribute; });
    if (query == queries.end()) query = queries.insert(queries.end(), {attribute, port});
    (bit < second_select ? query->clear.first : query->clear.second) |= 1U << bit % second_select;
  };
  for (const CounterLayout& layout : counter_layouts) {
    if (!counters.contains(layout.counter)) continue;
    if (layout.narrow.field != IB_NO_FIELD) select(layout.attribute, layout.narrow.select_bit);
    if (has_wide_form(layout, capabilities)) select(extended, layout.wide.select_bit);
  }
  return queries;
}

}  // namespace rdmakit
