#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/fabric/topology.hpp"
#include "model/module.hpp"

// What NVIDIA's nodes tell beyond the standard: bit errors, modules, heat and firmware.
namespace rdmakit {

/// Copper has no light, and fills those fields with noise. Neither have the lanes that a port does not use.
void drop_meaningless(Module& module, const Port& port);

/// coefficient × 10^-magnitude, as firmware states it.
struct BitErrorRate {
  uint8_t coefficient = 0;
  uint8_t magnitude = 0;

  /// With two digits. Nothing for a number that is no rate.
  static std::optional<BitErrorRate> nearest_to(double rate);
  double value() const;
  bool operator==(const BitErrorRate&) const = default;
};

/// What a port has received since these counters were cleared.
struct BitErrors {
  uint64_t milliseconds = 0;      ///< 0 if a file gives the rates and not their age.
  uint64_t effective_errors = 0;  ///< Those that forward error correction left.
  uint64_t symbol_errors = 0;     ///< Those that retransmission left too, and that damage packets.
  std::vector<uint64_t> by_lane;  ///< Before any correction.
  std::optional<BitErrorRate> raw;
  std::optional<BitErrorRate> effective;
  std::optional<BitErrorRate> symbol;

  double seconds() const { return static_cast<double>(milliseconds) / 1000; }
  bool operator==(const BitErrors&) const = default;
};

/// A mode of forward error correction, by NVIDIA's number.
struct FecMode {
  uint16_t code = 0;

  std::string name() const;
  /// The reverse.
  static std::optional<FecMode> named(std::string_view name);
  /// The strong code of HDR and NDR, with no retransmission behind it.
  bool is_kp4_alone() const;
  /// A mode under which errors count most.
  static FecMode strictest();
  bool operator==(const FecMode&) const = default;
};

/// Why a link last went down, by NVIDIA's numbers.
struct LinkDownCause {
  uint8_t local = 0;
  uint8_t remote = 0;  ///< What the far end said.

  /// "cable unplugged", "high error rate at the far end" or "none".
  std::string text() const;
  bool is_known() const { return local > 1 || remote > 1; }
  bool operator==(const LinkDownCause&) const = default;
};

struct PortReadings {
  std::optional<FecMode> fec;
  std::optional<BitErrors> errors;
  std::optional<LinkDownCause> last_down;
  std::optional<Module> module;
  bool operator==(const PortReadings&) const = default;
};

struct FirmwareVersion {
  uint32_t major_number = 0;
  uint32_t minor_number = 0;
  uint32_t sub_minor_number = 0;

  /// "31.2012.1024".
  std::string text() const;
  auto operator<=>(const FirmwareVersion&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct NodeReadings {
  std::optional<FirmwareVersion> firmware;
  std::string psid;  ///< Names the board and its settings. Nodes that share one take the same firmware.
  std::string serial;
  std::string part_number;
  std::optional<double> celsius;
  std::optional<double> highest_celsius;
  std::map<uint8_t, uint16_t> fan_rpm;  ///< By tachometer.
  bool operator==(const NodeReadings&) const = default;
};

/// Only the nodes and ports that told anything are here.
struct PhysicalLayer {
  std::map<NodeId, NodeReadings> nodes;
  std::map<PortId, PortReadings> ports;

  // How a survey of the bit error rates went. These are not stored.
  size_t sound_ports = 0;    ///< Those that were read, and left out for having nothing to tell.
  bool is_one_turn = false;  ///< The other ports are left to later sweeps.
  bool ran_out_of_time = false;
};

struct Sweep;
/// These give empty readings for what was not read, and for no port at all.
const NodeReadings& readings_of(const Sweep& sweep, NodeRef node);
const PortReadings& readings_of(const Sweep& sweep, PortRef port);

/// NVIDIA's, and before it Mellanox's.
bool is_by_nvidia(const Node& node);
/// "Quantum-2". Nothing for a chip that is not known.
std::optional<std::string_view> model_of(const Node& node);
/// Whether the port has a cage, unlike a switch's port 0 and its link to the aggregation node inside it.
bool takes_a_cable(PortRef port);

}  // namespace rdmakit
