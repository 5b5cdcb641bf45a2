#include "model/link.hpp"

#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr std::array<std::string_view, 6> port_state_names{"unknown", "down",   "init",
                                                           "armed",   "active", "active_defer"};
constexpr std::array<std::string_view, 8> physical_state_names{"unknown",  "sleep",   "polling",  "disabled",
                                                               "training", "link_up", "recovery", "phy_test"};

struct SpeedInfo {
  std::string_view name;
  LaneRate rate;
};
constexpr std::array<SpeedInfo, 9> speeds{{
    {"SDR", {2.5, 2.5, 2}},
    {"DDR", {5, 5, 4}},
    {"QDR", {10, 10, 8}},
    {"FDR10", {10, 10.3125, 10}},
    {"FDR", {14, 14.0625, 14.0625 * 64 / 66}},
    {"EDR", {25, 25.78125, 25}},
    {"HDR", {50, 53.125, 50}},
    {"NDR", {100, 106.25, 100}},
    {"XDR", {200, 212.5, 200}},
}};

template <class Enum>
std::optional<Enum> parse_enum(std::string_view name, size_t count) {
  for (size_t code = 0; code < count; ++code) {
    if (equals_ignoring_case(name, to_string(static_cast<Enum>(code)))) return static_cast<Enum>(code);
  }
  return std::nullopt;
}

}  // namespace

PortState port_state_from_code(uint64_t code) {
  return code < port_state_names.size() ? static_cast<PortState>(code) : PortState::unknown;
}

PhysicalState physical_state_from_code(uint64_t code) {
  return code < physical_state_names.size() ? static_cast<PhysicalState>(code) : PhysicalState::unknown;
}

std::string_view to_string(PortState state) {
  return port_state_names[static_cast<size_t>(state)];
}

std::string_view to_string(PhysicalState state) {
  return physical_state_names[static_cast<size_t>(state)];
}

std::string_view to_string(LinkSpeed speed) {
  return speeds[static_cast<size_t>(speed)].name;
}

std::optional<PortState> parse_port_state(std::string_view name) {
  return parse_enum<PortState>(name, port_state_names.size());
}

std::optional<PhysicalState> parse_physical_state(std::string_view name) {
  return parse_enum<PhysicalState>(name, physical_state_names.size());
}

std::optional<LinkSpeed> parse_link_speed(std::string_view name) {
  return parse_enum<LinkSpeed>(name, speeds.size());
}

LaneRate lane_rate(LinkSpeed speed) {
  return speeds[static_cast<size_t>(speed)].rate;
}

double data_bytes_per_second(unsigned lanes, LinkSpeed speed) {
  return lanes * lane_rate(speed).data * 1e9 / 8;
}

}  // namespace rdmakit
