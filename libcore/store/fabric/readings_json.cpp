#include "store/fabric/readings_json.hpp"

#include <bit>

namespace rdmakit {
namespace {

// Each part lists its members once, for both directions. These names are the file format.

void list_members(BitErrorRate& rate, auto member) {
  member("coefficient", rate.coefficient);
  member("magnitude", rate.magnitude);
}

void list_members(BitErrors& errors, auto member) {
  member("milliseconds", errors.milliseconds);
  member("effective_errors", errors.effective_errors);
  member("symbol_errors", errors.symbol_errors);
  member("lane_errors", errors.by_lane);
  member("raw", errors.raw);
  member("effective", errors.effective);
  member("symbol", errors.symbol);
}

void list_members(FecMode& fec, auto member) {
  member("code", fec.code);
}

void list_members(LinkDownCause& cause, auto member) {
  member("local", cause.local);
  member("remote", cause.remote);
}

void list_members(AlarmLimits& limits, auto member) {
  member("low", limits.low);
  member("high", limits.high);
}

void list_members(Light& light, auto member) {
  member("dbm", light.dbm);
  member("limits", light.limits);
}

void list_members(Module& module, auto member) {
  member("vendor", module.vendor);
  member("part_number", module.part_number);
  member("serial", module.serial);
  member("optical", module.is_optical);
  member("length_m", module.length_m);
  member("celsius", module.celsius);
  member("celsius_limit", module.highest_celsius);
  member("rx", module.received);
  member("tx", module.sent);
}

void list_members(PortReadings& port, auto member) {
  member("fec", port.fec);
  member("bit_errors", port.errors);
  member("last_link_down", port.last_down);
  member("module", port.module);
}

void list_members(FirmwareVersion& version, auto member) {
  member("major", version.major_number);
  member("minor", version.minor_number);
  member("sub_minor", version.sub_minor_number);
}

void list_members(std::pair<uint8_t, uint16_t>& fan, auto member) {
  member("fan", fan.first);
  member("rpm", fan.second);
}

void list_members(NodeReadings& node, auto member) {
  member("firmware", node.firmware);
  member("psid", node.psid);
  member("serial", node.serial);
  member("part_number", node.part_number);
  member("celsius", node.celsius);
  member("celsius_limit", node.highest_celsius);
  std::vector<std::pair<uint8_t, uint16_t>> fans(node.fan_rpm.begin(), node.fan_rpm.end());
  member("fans", fans);
  node.fan_rpm = {fans.begin(), fans.end()};
}

template <class Part>
constexpr bool is_optional_part = requires(Part part) {
  part.has_value();
};
template <class Part>
constexpr bool is_plain_part = std::is_arithmetic_v<Part> || std::is_same_v<Part, std::string>;
template <class Part>
constexpr bool is_list_part = !is_plain_part<Part> && requires(Part part) {
  part.emplace_back();
};

template <class Part>
void write_part(JsonWriter& json, Part& part) {
  if constexpr (is_plain_part<Part>) {
    json.value(part);
  } else if constexpr (is_list_part<Part>) {
    json.array([&] {
      for (auto& element : part) write_part(json, element);
    });
  } else {
    json.object([&] {
      list_members(part, [&]<class Member>(std::string_view name, Member& member) {
        if constexpr (is_optional_part<Member>) {
          if (member) write_part(json.key(name), *member);
        } else if (std::is_arithmetic_v<Member> || member != Member()) {
          write_part(json.key(name), member);
        }
      });
    });
  }
}

template <class Part>
void read_part(const JsonValue& value, std::string_view name, Part& part) {
  if constexpr (std::is_same_v<Part, std::string>) {
    part = text_of(value, name);
  } else if constexpr (std::is_same_v<Part, bool>) {
    if (value.type != JsonType::truth) throw UsageError("\"{}\" is not true or false", name);
    part = value.integer != 0;
  } else if constexpr (std::is_integral_v<Part>) {
    part = static_cast<Part>(unsigned_of(value, name, std::numeric_limits<Part>::max()));
  } else if constexpr (std::is_floating_point_v<Part>) {
    constexpr double largest = 1e6;
    part = value.type == JsonType::other_number ? std::bit_cast<double>(value.integer)
                                                : static_cast<double>(unsigned_of(value, name));
    if (std::abs(part) > largest) throw UsageError("\"{}\" cannot be {}", name, part);
  } else if constexpr (is_optional_part<Part>) {
    read_part(value, name, part.emplace());
  } else if constexpr (is_list_part<Part>) {
    if (value.type != JsonType::array) throw UsageError("\"{}\" is not an array", name);
    for (const JsonValue& element : value.children) read_part(element, name, part.emplace_back());
  } else {
    list_members(part, [&](std::string_view key, auto& member) {
      if (const JsonValue* found = value.find(key)) read_part(*found, key, member);
    });
  }
}

}  // namespace

void write_readings(JsonWriter& json, PortReadings readings) {
  write_part(json, readings);
}

void write_readings(JsonWriter& json, NodeReadings readings) {
  write_part(json, readings);
}

void read_readings(const JsonValue& object, PortReadings& readings) {
  read_part(object, object.key, readings);
}

void read_readings(const JsonValue& object, NodeReadings& readings) {
  read_part(object, object.key, readings);
}

}  // namespace rdmakit
