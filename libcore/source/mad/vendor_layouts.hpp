#pragma once

#include "model/fabric/physical.hpp"
#include "source/mad/mad_field.hpp"

// NVIDIA's vendor class. A payload starts at byte 32 of the MAD, and a register 4 bytes later. A decoder that
// can give nothing does so for a reply that cannot be true.
namespace rdmakit {

/// All that a request can say beside the port or the fan that it is about. There is no member, and must
/// never be one, for the bits that make a Get clear counters (PPCNT's clr) or a peak (MTMP's mtr).
struct RegisterChoice {
  uint16_t id = 0;
  uint8_t group = 0;
  uint8_t page = 0;
  bool in_microwatts = false;
};
enum class RegisterIndex { none, local_port, tachometer };
void write_register_request(std::span<uint8_t> payload, const RegisterChoice& choice, RegisterIndex kind,
                            uint32_t index);
/// Whether a reply is about that port or fan, as far as it says.
bool register_is_about(Payload reply, RegisterIndex kind, uint32_t index);

struct GeneralInfo {
  std::optional<FirmwareVersion> firmware;
  std::string psid;
  std::optional<uint64_t> uptime_seconds;
  bool offers_registers = false;
};
std::optional<GeneralInfo> decode_general_info(Payload data);

/// The InfiniBand number of a switch's local port.
uint16_t decode_port_mapping(Payload data);

/// Which of a module's lanes a port uses, in the port's order.
struct LaneMapping {
  std::vector<uint8_t> receiving;
  std::vector<uint8_t> sending;
};
std::optional<LaneMapping> decode_lane_mapping(Payload data);

/// With all eight lanes.
std::optional<BitErrors> decode_bit_errors(Payload data);
std::optional<FecMode> decode_fec_mode(Payload data);
LinkDownCause decode_link_down_cause(Payload data);

struct Cage {
  std::optional<Module> module;  ///< With all eight lanes.
};
std::optional<Cage> decode_cage(Payload data);

struct ChipHeat {
  std::optional<double> celsius;
  std::optional<double> highest_celsius;
};
ChipHeat decode_chip_heat(Payload data);

struct ChassisLabel {
  std::string serial;
  std::string part_number;
};
std::optional<ChassisLabel> decode_chassis_label(Payload data);

/// Bit n: tachometer n is in use.
uint16_t decode_tachometers(Payload data);
uint16_t decode_fan_rpm(Payload data);

}  // namespace rdmakit
