#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/fabric/topology.hpp"
#include "model/place.hpp"

// What plans and front panels call a port.
namespace rdmakit {

/// One of the many chips of a director switch, as in MF0;NAME-A:MCS8500/L16/U2.
struct DirectorChip {
  std::string chassis;  ///< In lower case, with any -A.
  bool is_leaf_blade = false;
  unsigned blade = 0;
  unsigned chip = 0;
};
std::optional<DirectorChip> director_chip_of(const Node& node);
/// Whether the link runs inside a box, between a director's chips or to an aggregation node.
bool is_inner_link(PortRef port);

/// A plan's text for a port, taken apart.
struct PortWords {
  std::optional<PortNumber> number;  ///< "21", "Port 21", "P21", or the 20 of a blade's port.
  std::string label;                 ///< "1/4/1", in lower case.
  /// The port that has such a label on the switches which we know.
  std::optional<PortNumber> number_by_label;
  std::optional<std::pair<unsigned, unsigned>> blade_and_chip;  ///< "Blade 16_Port 2/20".
  std::string adapter;  ///< "ibp11s0f0", in lower case. It may follow its host's name, and have a port.
};
/// Throws UsageError with the cause.
PortWords parse_port_words(std::string_view text, std::string_view device);
/// The port of a switch that the words mean, if it has one.
PortRef port_meant_by(const PortWords& words, NodeRef node);

/// "leaf7" for MF0;leaf7:MQM8700/U1, and otherwise the name.
std::string short_name_of(const Node& node);
/// A place's title with that name, and with the chip of a director: "big-a/L16/U2".
std::string short_title_of(const Place& place);
/// As a technician finds it: "port 3", "1/2/1" or "Blade 16_Port 2/20".
std::string panel_name(PortRef port);

}  // namespace rdmakit
