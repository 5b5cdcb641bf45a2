#include "model/fabric/hardware.hpp"

#include <array>
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr std::array<std::string_view, 4> node_type_names{"unknown", "ca", "switch", "router"};

}  // namespace

PortNumber checked_port_number(std::optional<uint64_t> number) {
  constexpr uint64_t highest = 254;
  if (!number || *number > highest) throw UsageError("expected a port number from 0 to {}", highest);
  return static_cast<PortNumber>(*number);
}

std::string_view to_string(NodeType type) {
  return node_type_names[static_cast<size_t>(type)];
}

std::optional<NodeType> parse_node_type(std::string_view name) {
  for (size_t code = 0; code < node_type_names.size(); ++code) {
    if (equals_ignoring_case(name, node_type_names[code])) return static_cast<NodeType>(code);
  }
  return std::nullopt;
}

std::string LinkRate::text() const {
  return fmt::format("{}X {}", width, to_string(speed));
}

uint16_t lanes_of_width_code(uint64_t code) {
  constexpr std::array<unsigned, 5> lanes_by_bit{1, 4, 8, 12, 2};
  unsigned mask = 0;
  for (size_t bit = 0; bit < lanes_by_bit.size(); ++bit) {
    if ((code >> bit & 1) != 0) mask |= 1U << lanes_by_bit[bit];
  }
  return static_cast<uint16_t>(mask);
}

std::optional<LinkSpeed> fastest_in(uint16_t speeds) {
  if (speeds == 0) return std::nullopt;
  return static_cast<LinkSpeed>(std::bit_width(speeds) - 1);
}

std::string port_address(std::string_view node_name, unsigned number, const std::string& label) {
  // A label that is a bare number would be taken for the port's number.
  const bool by_label = !label.empty() && !parse_integer(label);
  return fmt::format("{}/{}", node_name, by_label ? label : std::to_string(number));
}

std::string label_by_model(const Node& node, PortNumber highest_port, PortNumber number) {
  // Quantum-2 has two ports in each of its 32 cages. Its last port leads to the aggregation node inside.
  // With split ports it has more, and numbers them otherwise.
  constexpr uint16_t quantum_2 = 0xd2f2;
  constexpr PortNumber inner_port = 65;
  if (node.device_id != quantum_2 || highest_port != inner_port || number == 0 || number == inner_port)
    return {};
  return fmt::format("1/{}/{}", (number + 1) / 2, 2 - number % 2);
}

}  // namespace rdmakit
