#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rdmakit {

/// A port's logical state, numbered as PortInfo and sysfs number it.
enum class PortState : uint8_t { unknown, down, init, armed, active, active_defer };
/// A port's physical state, numbered likewise.
enum class PhysicalState : uint8_t {
  unknown,
  sleep,
  polling,
  disabled,
  training,
  link_up,
  recovery,
  phy_test
};
/// Lane speeds, slowest first.
enum class LinkSpeed : uint8_t { sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

PortState port_state_from_code(uint64_t code);
PhysicalState physical_state_from_code(uint64_t code);

std::string_view to_string(PortState state);
std::string_view to_string(PhysicalState state);
std::string_view to_string(LinkSpeed speed);

/// These read what to_string() writes, in any letter case.
std::optional<PortState> parse_port_state(std::string_view name);
std::optional<PhysicalState> parse_physical_state(std::string_view name);
std::optional<LinkSpeed> parse_link_speed(std::string_view name);

struct LaneRate {
  double nominal;     ///< Gb/s as products are sold and as sysfs counts: 10 for QDR, 50 for HDR.
  double signalling;  ///< Gb/s on the wire, as infiniband-diags print it.
  double data;        ///< Gb/s left after line coding and error correction.
};
LaneRate lane_rate(LinkSpeed speed);
/// What a link can carry each way after line coding and error correction.
double data_bytes_per_second(unsigned lanes, LinkSpeed speed);

}  // namespace rdmakit
