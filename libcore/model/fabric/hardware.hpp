#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/guid.hpp"
#include "model/link.hpp"

// What a node or a port says of itself.
namespace rdmakit {

using Lid = uint16_t;
using PortNumber = uint8_t;

/// Nothing for 0, 65535 and the rest of the multicast range, which ports show before they have a LID.
constexpr std::optional<Lid> unicast_lid(uint64_t value) {
  constexpr uint64_t first_multicast = 0xc000;
  return value != 0 && value < first_multicast ? std::optional(static_cast<Lid>(value)) : std::nullopt;
}

/// Throws UsageError unless the number can be a port's.
PortNumber checked_port_number(std::optional<uint64_t> number);

/// Numbered as NodeInfo numbers it. Saved text may not say what a far end is.
enum class NodeType : uint8_t { unknown, ca, switch_, router };

std::string_view to_string(NodeType type);
std::optional<NodeType> parse_node_type(std::string_view name);

struct LinkRate {
  uint8_t width = 0;  ///< Lanes.
  LinkSpeed speed = LinkSpeed::sdr;

  double gbps() const { return width * lane_rate(speed).nominal; }
  /// "4X HDR".
  std::string text() const;
  bool operator==(const LinkRate&) const = default;
};

/// What a port may negotiate. Empty masks are unknown.
struct LinkAbilities {
  uint16_t enabled_widths = 0;  ///< Bit n: n lanes.
  uint16_t enabled_speeds = 0;  ///< Bit n: LinkSpeed n.
  std::optional<LinkSpeed> fastest_supported;
};

/// PortInfo's width bits as a mask in which bit n stands for n lanes.
uint16_t lanes_of_width_code(uint64_t code);
/// The highest speed of a mask in which bit n stands for LinkSpeed n.
std::optional<LinkSpeed> fastest_in(uint16_t speeds);

struct Node {
  Guid guid = 0;
  NodeType type = NodeType::unknown;
  std::string name;
  std::string description;  ///< What the node calls itself, when a name map has renamed it.
  bool name_is_shared = false;
  std::optional<uint32_t> vendor_id;
  std::optional<uint16_t> device_id;
  std::optional<uint64_t> uptime_seconds;  ///< When it was read. Only NVIDIA's nodes tell.
  std::optional<Guid> system_guid;         ///< The chips of one switch share it.
  uint8_t plane = 0;  ///< From 1, for a chip that carries one plane of its switch's cables.

  bool is_switch() const { return type == NodeType::switch_; }
};

struct Port {
  PortNumber number = 0;
  PortState state = PortState::unknown;
  PhysicalState physical_state = PhysicalState::unknown;
  std::optional<LinkRate> rate;
  LinkAbilities abilities;
  uint8_t lmc = 0;
  std::optional<Lid> lid;          ///< The base LID; on a switch, that of port 0.
  std::optional<Lid> master_lid;   ///< Where it was last told that the subnet manager is.
  bool announces_manager = false;  ///< A subnet manager runs behind it, or in its switch.
  /// In a state: the link-downs that its link has been seen to take since its counters were last read.
  uint8_t link_downs_due = 0;
  std::optional<Guid> port_guid;
  std::string label;   ///< Its name on the front panel, such as 1/2/1; empty if unknown.
  std::string subnet;  ///< Empty unless there are several.

  bool link_is_up() const { return physical_state == PhysicalState::link_up || state > PortState::down; }
  bool link_is_down() const { return state == PortState::down && !link_is_up(); }
  /// Saved text may not give the state.
  bool may_carry_traffic() const { return state == PortState::unknown || state >= PortState::active; }
  bool answers_at(Lid other) const { return lid && other >= *lid && other - *lid < 1 << lmc; }
};

/// The port as --nodes takes it: "leaf7/3", or by its label "leaf7/1/2/1".
std::string port_address(std::string_view node_name, unsigned number, const std::string& label);

/// The front-panel label that follows from a switch's model and its highest port number, or nothing.
std::string label_by_model(const Node& node, PortNumber highest_port, PortNumber number);

}  // namespace rdmakit
