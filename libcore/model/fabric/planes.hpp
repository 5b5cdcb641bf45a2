#pragma once

#include "model/fabric/topology.hpp"

// An XDR cable is several links of one lane each, its planes. An adapter has a port for each, and a large
// switch has a chip for each.

namespace rdmakit {

constexpr unsigned most_planes = 4;

/// What the node calls itself, whatever a name map says.
inline std::string_view own_name_of(const Node& node) {
  return node.description.empty() ? node.name : node.description;
}

/// From 1. It is 0 for a port that carries a whole cable, or whose plane cannot be told.
unsigned plane_of(PortRef port);
/// Whether the link belongs to the management ring between a switch's chips, which jobs do not use.
bool is_ring_link(PortRef port);
/// The same, or whether it leads to a router or an aggregation node inside such a switch.
bool is_inside_plane_switch(PortRef port);
bool has_planes(const Topology& topology);
/// Whether the two are one node, or chips of one switch.
bool are_one_box(const Node& a, const Node& b);

/// "MF0;leaf1:Q3400_RA" for MF0;leaf1:Q3400_RA/U2. Other names stay as they are.
std::string_view without_chip_number(std::string_view name);

struct PlaneChip {
  NodeRef node;
  uint8_t plane = 0;
  Guid system_guid = 0;
};

/// The chips that carry one plane each, and do not know that yet.
std::vector<PlaneChip> find_plane_chips(const Topology& topology);

}  // namespace rdmakit
