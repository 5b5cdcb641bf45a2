#include "source/netlink/message.hpp"

#include <libmnl/libmnl.h>

#include <cstring>

namespace rdmakit {
namespace {

std::string_view attribute_payload(const nlattr* attribute) {
  return {static_cast<const char*>(mnl_attr_get_payload(attribute)), mnl_attr_get_payload_len(attribute)};
}

}  // namespace

NetlinkAttributes::NetlinkAttributes(std::string_view payload) {
  const auto keep = [](const nlattr* attribute, void* found) {
    static_cast<std::vector<const nlattr*>*>(found)->push_back(attribute);
    return MNL_CB_OK;
  };
  attributes_.reserve(16);
  mnl_attr_parse_payload(payload.data(), payload.size(), keep, &attributes_);
}

std::optional<std::string_view> NetlinkAttributes::payload_of(uint16_t type) const {
  for (const nlattr* attribute : attributes_) {
    if (mnl_attr_get_type(attribute) == type) return attribute_payload(attribute);
  }
  return std::nullopt;
}

template <class Integer>
std::optional<Integer> NetlinkAttributes::integer(uint16_t type) const {
  const auto payload = payload_of(type);
  if (!payload || payload->size() != sizeof(Integer)) return std::nullopt;
  Integer value{};
  std::memcpy(&value, payload->data(), sizeof value);
  return value;
}

std::optional<uint8_t> NetlinkAttributes::u8(uint16_t type) const {
  return integer<uint8_t>(type);
}

std::optional<uint16_t> NetlinkAttributes::u16(uint16_t type) const {
  return integer<uint16_t>(type);
}

std::optional<uint32_t> NetlinkAttributes::u32(uint16_t type) const {
  return integer<uint32_t>(type);
}

std::optional<uint64_t> NetlinkAttributes::u64(uint16_t type) const {
  return integer<uint64_t>(type);
}

std::optional<std::string> NetlinkAttributes::text(uint16_t type) const {
  const auto payload = payload_of(type);
  return payload ? std::optional<std::string>(payload->substr(0, payload->find('\0'))) : std::nullopt;
}

std::vector<std::string_view> NetlinkAttributes::structures(uint16_t type) const {
  std::vector<std::string_view> found;
  const NetlinkAttributes table = nest(type);
  for (const nlattr* row : table.attributes_) {
    // An empty attribute is padding.
    if (mnl_attr_get_payload_len(row) > 0) found.push_back(attribute_payload(row));
  }
  return found;
}

std::vector<NetlinkAttributes> NetlinkAttributes::rows(uint16_t type) const {
  const std::vector<std::string_view> payloads = structures(type);
  return {payloads.begin(), payloads.end()};
}

}  // namespace rdmakit
