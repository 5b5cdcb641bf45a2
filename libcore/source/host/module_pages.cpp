#include "source/host/module_pages.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// Addresses are those of the standards, in which a page starts at 128.
class HalfPage {
 public:
  static constexpr size_t size = 128;

  explicit HalfPage(std::string bytes) : bytes_(std::move(bytes)), is_whole_(bytes_.size() == size) {
    if (!is_whole_) bytes_.assign(size, '\0');
  }

  explicit operator bool() const { return is_whole_; }
  unsigned byte(size_t at) const { return static_cast<uint8_t>(bytes_[at % size]); }
  unsigned word(size_t at) const { return byte(at) << 8 | byte(at + 1); }
  double celsius(size_t at) const { return static_cast<int16_t>(word(at)) / 256.0; }
  double dbm(size_t at) const { return dbm_of_microwatts(word(at) / 10.0); }
  std::string serial(size_t at) const {
    std::string text = bytes_.substr(at % size, 16);
    std::erase_if(text, [](char c) { return c < ' ' || c > '~'; });
    return std::string(trim(text));
  }

 private:
  std::string bytes_;
  bool is_whole_;
};

/// The high alarm comes first, then the low one.
Light light_in(const HalfPage& levels, size_t first, size_t lanes, const HalfPage& alarms, size_t high) {
  Light light{.limits = light_limits(alarms.dbm(high + 2), alarms.dbm(high))};
  for (size_t lane = 0; levels && lane < lanes; ++lane) light.dbm.push_back(levels.dbm(first + 2 * lane));
  return light;
}

constexpr unsigned first_copper_technology = 0x0a;

Module decode_sff_8636(const HalfPage& lower, const ModulePages& pages) {
  const HalfPage identity(pages(0));
  Module module{.serial = identity.serial(196), .celsius = possible_celsius(lower.celsius(22))};
  const bool has_one_page = (lower.byte(2) & 0x04) != 0;
  if (!identity || has_one_page || identity.byte(147) >> 4 >= first_copper_technology) return module;
  const HalfPage alarms(pages(3));
  module.highest_celsius = heat_limit(alarms.celsius(128));
  module.received = light_in(lower, 34, 4, alarms, 176);
  if ((identity.byte(220) & 0x04) != 0) module.sent = light_in(lower, 50, 4, alarms, 192);
  return module;
}

Module decode_cmis(const HalfPage& lower, const ModulePages& pages) {
  const HalfPage identity(pages(0));
  Module module{.serial = identity.serial(166), .celsius = possible_celsius(lower.celsius(14))};
  const bool has_one_page = (lower.byte(2) & 0x80) != 0;
  if (!identity || has_one_page || identity.byte(212) >= first_copper_technology) return module;
  const unsigned monitors = HalfPage(pages(1)).byte(160);
  const HalfPage alarms(pages(2));
  const HalfPage lanes(pages(0x11));
  module.highest_celsius = heat_limit(alarms.celsius(128));
  if ((monitors & 0x04) != 0) module.received = light_in(lanes, 186, most_lanes, alarms, 192);
  if ((monitors & 0x02) != 0) module.sent = light_in(lanes, 154, most_lanes, alarms, 176);
  return module;
}

}  // namespace

std::optional<Module> decode_module(const ModulePages& pages) {
  const HalfPage lower(pages(std::nullopt));
  switch (lower.byte(0)) {
    case 0x0c:
    case 0x0d:
    case 0x11:
      return decode_sff_8636(lower, pages);
    case 0x18:
    case 0x19:
    case 0x1e:
      return decode_cmis(lower, pages);
    default:
      return std::nullopt;
  }
}

}  // namespace rdmakit
