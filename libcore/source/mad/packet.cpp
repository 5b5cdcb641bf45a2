#include "source/mad/packet.hpp"

#include <algorithm>
#include <cstring>

namespace rdmakit {
namespace {

constexpr Lid permissive_lid = 0xffff;
constexpr size_t payload_offset = 64;
constexpr size_t route_offset = 128;

bool is_wide(MAD_FIELDS which) {
  return which == IB_MAD_TRID_F || which == IB_MAD_MKEY_F || which == IB_NODE_GUID_F ||
         which == IB_NODE_PORT_GUID_F || (which >= IB_PC_EXT_XMT_BYTES_F && which < IB_PC_EXT_LAST_F) ||
         (which >= IB_PC_EXT_ERR_SYM_F && which < IB_PC_EXT_ERR_LAST_F);
}

void write_counter_select(std::span<uint8_t> payload, const Query& query) {
  // PortSelect and CounterSelect are at one place in every counter attribute.
  set_field(payload, IB_PC_PORT_SELECT_F, query.port);
  set_field(payload, IB_PC_COUNTER_SELECT_F, query.clear.first);
  if (query.attribute == IB_GSI_PORT_COUNTERS)
    set_field(payload, IB_PC_COUNTER_SELECT2_F, query.clear.second);
  if (query.attribute == IB_GSI_PORT_COUNTERS_EXT)
    set_field(payload, IB_PC_EXT_COUNTER_SELECT2_F, query.clear.second);
}

}  // namespace

uint64_t field(std::span<const uint8_t> bytes, MAD_FIELDS which) {
  auto* data = const_cast<uint8_t*>(bytes.data());  // libibmad's getters are not const-correct.
  return is_wide(which) ? mad_get_field64(data, 0, which) : mad_get_field(data, 0, which);
}

void set_field(std::span<uint8_t> bytes, MAD_FIELDS which, uint64_t value) {
  if (is_wide(which)) {
    mad_set_field64(bytes.data(), 0, which, value);
  } else {
    mad_set_field(bytes.data(), 0, which, static_cast<uint32_t>(value));
  }
}

std::string route_text(const Route& route) {
  std::string text = "0";
  for (const PortNumber port : route) text.append(",").append(std::to_string(port));
  return text;
}

Destination directed_to(Route route) {
  return {MadClass::directed, {.lid = permissive_lid}, std::move(route)};
}

Destination subnet_agent_at(Lid lid) {
  return {MadClass::lid_routed, {.lid = lid}};
}

Destination performance_agent_at(Lid lid, uint8_t service_level) {
  return {MadClass::performance, {lid, 1, IB_DEFAULT_QP1_QKEY, service_level}};
}

MadBytes build_mad(const Destination& to, const Query& query, uint32_t transaction, uint64_t m_key) {
  MadBytes mad{};
  set_field(mad, IB_MAD_BASEVER_F, 1);
  set_field(mad, IB_MAD_MGMTCLASS_F, static_cast<uint8_t>(to.management_class));
  set_field(mad, IB_MAD_CLASSVER_F, 1);
  set_field(mad, IB_MAD_METHOD_F, query.clear.any() ? IB_MAD_METHOD_SET : IB_MAD_METHOD_GET);
  set_field(mad, IB_MAD_TRID_F, transaction);
  set_field(mad, IB_MAD_ATTRID_F, query.attribute);
  if (to.management_class == MadClass::performance) {
    write_counter_select(std::span(mad).subspan(payload_offset), query);
    return mad;
  }
  set_field(mad, IB_MAD_ATTRMOD_F, query.port);
  set_field(mad, IB_MAD_MKEY_F, m_key);
  if (to.management_class == MadClass::directed) {
    set_field(mad, IB_DRSMP_HOPCNT_F, to.route.size());
    set_field(mad, IB_DRSMP_DRSLID_F, permissive_lid);
    set_field(mad, IB_DRSMP_DRDLID_F, permissive_lid);
    std::copy_n(to.route.begin(), std::min(to.route.size(), longest_route), mad.begin() + route_offset + 1);
  }
  return mad;
}

uint32_t transaction_of(const MadBytes& mad) {
  return static_cast<uint32_t>(field(mad, IB_MAD_TRID_F));
}

uint16_t status_of(const MadBytes& mad) {
  // This field leaves out the top bit, which is the direction of a directed-route SMP.
  return static_cast<uint16_t>(field(mad, IB_DRSMP_STATUS_F));
}

std::span<const uint8_t> payload_of(const MadBytes& mad) {
  return std::span(mad).subspan(payload_offset);
}

bool answers(const ReceivedMad& reply, const Destination& to, const Query& query) {
  const MadBytes& mad = reply.bytes;
  if (reply.length < mad.size() || field(mad, IB_MAD_RESPONSE_F) == 0 ||
      field(mad, IB_MAD_MGMTCLASS_F) != static_cast<uint8_t>(to.management_class)) {
    return false;
  }
  if (status_of(mad) != 0) return true;
  if (field(mad, IB_MAD_ATTRID_F) != query.attribute) return false;
  if (to.management_class != MadClass::performance)
    return static_cast<PortNumber>(field(mad, IB_MAD_ATTRMOD_F)) == query.port;
  // Agents that live in a host's driver leave PortSelect zero.
  const uint64_t echoed = field(payload_of(mad), IB_PC_PORT_SELECT_F);
  return query.attribute == CLASS_PORT_INFO || echoed == query.port || echoed == 0;
}

std::optional<MadAddress> redirect_target(const MadBytes& reply) {
  const auto info = payload_of(reply);
  const MadAddress target{static_cast<Lid>(field(info, IB_CPI_REDIRECT_LID_F)),
                          static_cast<uint32_t>(field(info, IB_CPI_REDIRECT_QP_F)),
                          static_cast<uint32_t>(field(info, IB_CPI_REDIRECT_QKEY_F)),
                          static_cast<uint8_t>(field(info, IB_CPI_REDIRECT_SL_F))};
  return target.lid != 0 && target.queue_pair != 0 ? std::optional(target) : std::nullopt;
}

}  // namespace rdmakit
