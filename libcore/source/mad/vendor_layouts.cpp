#include "source/mad/vendor_layouts.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

// Offsets are those of mstflint's register_access_table.adb, counted from the register's start.
namespace rdmakit {
namespace {

constexpr size_t register_offset = 4;

/// Bits `high` to `low` of the big-endian word at `offset`.
struct Bits {
  size_t offset;
  unsigned high = 31;
  unsigned low = 0;

  uint32_t mask() const { return ~uint32_t{0} >> (31 - high + low); }
};

constexpr Bits local_port_bits{0, 23, 16};
constexpr Bits local_port_top_bits{0, 13, 12};
constexpr Bits tachometer_bits{0, 27, 24};
constexpr Bits group_bits{0, 5, 0};
constexpr Bits page_bits{4, 7, 0};
constexpr Bits microwatts_bit{4, 29, 29};

class Words {
 public:
  explicit Words(Payload bytes) : bytes_(bytes) {}

  uint64_t number(size_t offset, size_t size) const {
    uint64_t value = 0;
    for (const uint8_t byte : bytes_.subspan(offset, size)) value = value << 8 | byte;
    return value;
  }
  uint32_t operator[](Bits bits) const {
    return static_cast<uint32_t>(number(bits.offset, 4)) >> bits.low & bits.mask();
  }
  uint16_t half(size_t offset) const { return static_cast<uint16_t>(number(offset, 2)); }
  int16_t signed_half(size_t offset) const { return static_cast<int16_t>(half(offset)); }
  /// Without its padding. Nothing unless it is ASCII.
  std::optional<std::string> text(size_t offset, size_t size) const {
    const Payload field = bytes_.subspan(offset, size);
    const std::string whole(field.begin(), field.end());
    const std::string_view padded = trim(whole);
    const std::string_view words = trim(padded.substr(0, padded.find('\0')));
    if (!std::ranges::all_of(words, [](char c) { return c >= ' ' && c <= '~'; })) return std::nullopt;
    return std::string(words);
  }

 private:
  Payload bytes_;
};

Words register_in(Payload data) {
  return Words(data.subspan(register_offset));
}

void set_bits(std::span<uint8_t> payload, Bits bits, uint32_t value) {
  const uint32_t word = (value & bits.mask()) << bits.low;
  for (size_t byte = 0; byte < 4; ++byte)
    payload[register_offset + bits.offset + byte] |= static_cast<uint8_t>(word >> (24 - 8 * byte));
}

std::optional<BitErrorRate> stated_rate(const Words& words, size_t offset) {
  const BitErrorRate rate{static_cast<uint8_t>(words[{offset, 3, 0}]),
                          static_cast<uint8_t>(words[{offset, 15, 8}])};
  // Firmware that lacks the field leaves it 0.
  return rate.magnitude > 0 && rate.value() < 1 ? std::optional(rate) : std::nullopt;
}

/// The request asks for microwatts, and older firmware answers in whole dBm all the same. The numbers tell
/// which: no limit is as low as 40 µW, and none as high as 40 dBm.
Light decode_light(const Words& words, size_t lanes_at, size_t limits_at) {
  const auto is_too_large_for_dbm = [&](size_t offset) { return words.signed_half(offset) > -dark_dbm; };
  const auto dbm_at = [&](size_t offset, bool in_microwatts) {
    return in_microwatts ? dbm_of_microwatts(words.half(offset))
                         : std::max<double>(words.signed_half(offset), dark_dbm);
  };
  const bool limits_in_microwatts = is_too_large_for_dbm(limits_at);
  Light light{.limits = light_limits(dbm_at(limits_at + 2, limits_in_microwatts),
                                     dbm_at(limits_at, limits_in_microwatts))};
  bool in_microwatts = limits_in_microwatts;
  bool has_any = false;
  for (size_t offset = lanes_at; offset < lanes_at + 2 * most_lanes; offset += 2) {
    in_microwatts = in_microwatts || is_too_large_for_dbm(offset);
    has_any = has_any || words.half(offset) != 0;
  }
  // Zeros alone could be darkness, or a healthy 0 dBm.
  if (!has_any && !light.limits) return {};
  for (size_t lane = 0; lane < most_lanes; ++lane)
    light.dbm.push_back(dbm_at(lanes_at + 2 * lane, in_microwatts));
  return light;
}

bool follows_cmis(const Words& words) {
  const uint32_t form = words[{0x0c, 15, 8}];
  return (form >= 5 && form <= 8) || form == 10;
}

std::optional<double> cable_length(const Words& words) {
  constexpr std::array<double, 4> metres_per_step{0.1, 1, 10, 100};
  const double metres = follows_cmis(words) ? words[{0x0c, 21, 16}] * metres_per_step[words[{0x0c, 23, 22}]]
                                            : words[{0x0c, 23, 16}];
  return metres > 0 ? std::optional(to_hundredths(metres)) : std::nullopt;
}

enum class CableType : uint32_t { unknown, active, optical_module, passive_copper, unplugged, twisted_pair };

std::optional<bool> carries_light(const Words& words, CableType type) {
  if (type == CableType::unknown) return std::nullopt;
  if (type != CableType::active) return type == CableType::optical_module;
  // An active cable may be either. Both standards number their lasers first, and copper from 10 on.
  constexpr uint32_t first_copper = 10;
  return (follows_cmis(words) ? words[{0x08, 31, 24}] : words[{0x08, 31, 28}]) < first_copper;
}

}  // namespace

void write_register_request(std::span<uint8_t> payload, const RegisterChoice& choice, RegisterIndex kind,
                            uint32_t index) {
  set_bits(payload, group_bits, choice.group);
  set_bits(payload, page_bits, choice.page);
  set_bits(payload, microwatts_bit, choice.in_microwatts ? 1 : 0);
  if (kind == RegisterIndex::tachometer) set_bits(payload, tachometer_bits, index);
  if (kind != RegisterIndex::local_port) return;
  set_bits(payload, local_port_bits, index);
  set_bits(payload, local_port_top_bits, index >> 8);
}

bool register_is_about(Payload reply, RegisterIndex kind, uint32_t index) {
  const Words words = register_in(reply);
  const uint32_t echoed = kind == RegisterIndex::tachometer ? words[tachometer_bits]
                          : kind == RegisterIndex::local_port
                              ? words[local_port_top_bits] << 8 | words[local_port_bits]
                              : 0;
  return echoed == index || echoed == 0;
}

std::optional<GeneralInfo> decode_general_info(Payload data) {
  const Words words(data);
  const auto psid = words.text(0x30, 16);
  if (!psid) return std::nullopt;
  GeneralInfo info{.psid = *psid, .offers_registers = words[{0x80, 20, 20}] != 0};
  // Firmware that does not keep its uptime gives 0.
  if (const uint32_t seconds = words[{0x1c}]; seconds > 0) info.uptime_seconds = seconds;
  const FirmwareVersion wide{words[{0x44}], words[{0x48}], words[{0x4c}]};
  const FirmwareVersion narrow{words[{0x20, 23, 16}], words[{0x20, 15, 8}], words[{0x20, 7, 0}]};
  if (wide.major_number != 0 || narrow.major_number != 0)
    info.firmware = wide.major_number != 0 ? wide : narrow;
  return info;
}

uint16_t decode_port_mapping(Payload data) {
  return static_cast<uint16_t>(register_in(data)[{0, 9, 0}]);
}

std::optional<LaneMapping> decode_lane_mapping(Payload data) {
  const Words words = register_in(data);
  const uint32_t width = words[{0, 7, 0}];
  const bool directions_differ = words[{0, 31, 31}] != 0;
  if (width > most_lanes) return std::nullopt;
  LaneMapping mapping;
  for (size_t offset = 4; offset < 4 + 4 * size_t{width}; offset += 4) {
    const uint32_t sending = words[{offset, 19, 16}];
    const uint32_t receiving = directions_differ ? words[{offset, 27, 24}] : sending;
    if (std::max(sending, receiving) >= most_lanes) return std::nullopt;
    mapping.sending.push_back(static_cast<uint8_t>(sending));
    mapping.receiving.push_back(static_cast<uint8_t>(receiving));
  }
  return mapping;
}

std::optional<BitErrors> decode_bit_errors(Payload data) {
  const Words words = register_in(data);
  BitErrors errors{.milliseconds = words.number(0x08, 8),
                   .effective_errors = words.number(0x84, 8),
                   .symbol_errors = words.number(0x18, 8),
                   .raw = stated_rate(words, 0x68),
                   .effective = stated_rate(words, 0x6c),
                   .symbol = stated_rate(words, 0x70)};
  for (size_t lane = 0; lane < most_lanes; ++lane) errors.by_lane.push_back(words.number(0x28 + 8 * lane, 8));
  // No lane carries a terabit a second, and no port has been up for a century.
  constexpr uint64_t century_ms = uint64_t{100} * 365 * 86'400'000;
  const double most_bits = errors.seconds() * 1e12;
  const uint64_t most_errors =
      std::max({errors.effective_errors, errors.symbol_errors, std::ranges::max(errors.by_lane)});
  if (errors.milliseconds > century_ms || static_cast<double>(most_errors) > most_bits) return std::nullopt;
  return errors;
}

std::optional<FecMode> decode_fec_mode(Payload data) {
  const uint16_t code = register_in(data).half(0x24);
  return code <= UINT8_MAX ? std::optional(FecMode{code}) : std::nullopt;
}

LinkDownCause decode_link_down_cause(Payload data) {
  const Words words = register_in(data);
  return {static_cast<uint8_t>(words[{0x0c, 7, 0}]), static_cast<uint8_t>(words[{0x10, 7, 0}])};
}

std::optional<Cage> decode_cage(Payload data) {
  const Words words = register_in(data);
  const auto type = static_cast<CableType>(words[{0x0c, 31, 28}]);
  if (type > CableType::twisted_pair) return std::nullopt;
  // A cheap cable's memory may hold anything, and its other readings still count.
  Module module{.vendor = words.text(0x1c, 16).value_or(""),
                .part_number = words.text(0x2c, 16).value_or(""),
                .serial = words.text(0x44, 16).value_or(""),
                .is_optical = carries_light(words, type),
                .length_m = cable_length(words)};
  if (type == CableType::unplugged || (type == CableType::unknown && module.serial.empty())) return Cage();
  if (words[{0xa4, 8, 8}] != 0) {
    module.celsius = possible_celsius(words.signed_half(0x54) / 256.0);
    module.highest_celsius = heat_limit(words.signed_half(0x88) / 256.0);
  }
  if (words[{0xa4, 10, 10}] != 0) module.sent = decode_light(words, 0x68, 0x94);
  if (words[{0xa4, 11, 11}] != 0) module.received = decode_light(words, 0x58, 0x90);
  return Cage{module};
}

ChipHeat decode_chip_heat(Payload data) {
  const Words words = register_in(data);
  // A program may have lowered this limit, to be told of smaller changes.
  constexpr double lowest_of_a_chip = 90;
  const double limit = words.signed_half(0x0e) / 8.0;
  return {possible_celsius(words.signed_half(0x06) / 8.0),
          limit >= lowest_of_a_chip ? heat_limit(limit) : std::nullopt};
}

std::optional<ChassisLabel> decode_chassis_label(Payload data) {
  const Words words = register_in(data);
  const auto serial = words.text(0x00, 24);
  const auto part_number = words.text(0x20, 20);
  return serial && part_number ? std::optional(ChassisLabel{*serial, *part_number}) : std::nullopt;
}

uint16_t decode_tachometers(Payload data) {
  return register_in(data).half(4);
}

uint16_t decode_fan_rpm(Payload data) {
  return register_in(data).half(6);
}

}  // namespace rdmakit
