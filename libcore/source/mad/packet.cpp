#include "source/mad/packet.hpp"

#include <algorithm>

namespace rdmakit {
namespace {

constexpr Lid permissive_lid = 0xffff;
constexpr size_t payload_offset = 64;
constexpr size_t vendor_payload_offset = 32;
constexpr size_t route_offset = 128;

uint32_t modifier_of(const Query& query) {
  return query.attribute->addressing == Addressing::modifier ? query.selector : query.attribute->choice.id;
}

}  // namespace

std::string route_text(const Route& route) {
  std::string text = "0";
  for (const PortNumber port : route) text.append(",").append(std::to_string(port));
  return text;
}

Destination directed_to(Route route, MKey key) {
  return {MadClass::directed, {.lid = permissive_lid}, std::move(route), key};
}

Destination subnet_agent_at(Lid lid, MKey key) {
  return {MadClass::lid_routed, {.lid = lid}, {}, key};
}

Destination general_agent_at(MadClass management_class, Lid lid, uint8_t service_level) {
  return {management_class, {lid, 1, IB_DEFAULT_QP1_QKEY, service_level}};
}

MadBytes build_mad(const Destination& to, const Query& query, uint32_t transaction) {
  MadBytes mad{};
  set_field(mad, IB_MAD_BASEVER_F, 1);
  set_field(mad, IB_MAD_MGMTCLASS_F, static_cast<uint8_t>(to.management_class));
  set_field(mad, IB_MAD_CLASSVER_F, 1);
  set_field(mad, IB_MAD_METHOD_F, query.clear ? IB_MAD_METHOD_SET : IB_MAD_METHOD_GET);
  set_field(mad, IB_MAD_TRID_F, transaction);
  set_field(mad, IB_MAD_ATTRID_F, query.attribute->id);
  set_field(mad, IB_MAD_ATTRMOD_F, modifier_of(query));
  if (to.kind() == AgentKind::vendor) {
    write_register_request(std::span(mad).subspan(vendor_payload_offset), query.attribute->choice,
                           query.attribute->index, query.selector);
    return mad;
  }
  if (to.kind() == AgentKind::performance) {
    const auto payload = std::span(mad).subspan(payload_offset);
    set_field(payload, IB_PC_PORT_SELECT_F, query.selector);  // It is at one place in every attribute.
    if (query.clear) write_clearing_mask(payload, query.clear->block, query.clear->mask);
    return mad;
  }
  set_field(mad, IB_MAD_MKEY_F, static_cast<uint64_t>(to.key));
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

Payload payload_of(const MadBytes& mad) {
  const bool is_vendors = field(mad, IB_MAD_MGMTCLASS_F) == static_cast<uint8_t>(MadClass::vendor);
  return std::span(mad).subspan(is_vendors ? vendor_payload_offset : payload_offset);
}

bool answers(const ReceivedMad& reply, const Destination& to, const Query& query) {
  const MadBytes& mad = reply.bytes;
  if (reply.length < mad.size() || field(mad, IB_MAD_RESPONSE_F) == 0 ||
      field(mad, IB_MAD_MGMTCLASS_F) != static_cast<uint8_t>(to.management_class)) {
    return false;
  }
  if (status_of(mad) != 0) return true;
  if (field(mad, IB_MAD_ATTRID_F) != query.attribute->id) return false;
  // Agents may set flags in the top bit of the modifier.
  constexpr uint32_t without_flag = 0x7fffffff;
  if (to.kind() != AgentKind::performance) {
    return ((field(mad, IB_MAD_ATTRMOD_F) ^ modifier_of(query)) & without_flag) == 0 &&
           register_is_about(payload_of(mad), query.attribute->index, query.selector);
  }
  // Agents that live in a host's driver leave PortSelect zero.
  const uint64_t echoed = field(payload_of(mad), IB_PC_PORT_SELECT_F);
  return query.attribute->addressing != Addressing::port_select || echoed == query.selector || echoed == 0;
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
