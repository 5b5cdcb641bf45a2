#pragma once

#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Ports that answer at one LID: those of a switch, or one port of an adapter.
using PortGroup = std::vector<PortRef>;
std::vector<PortGroup> selected_port_groups(const Sweep& sweep);
/// A gap that covers all of the group.
Gap gap_at(GapKind kind, const PortGroup& group);
/// Whether a subnet manager has made the group reachable by its LID.
bool is_addressable(const PortGroup& group);

struct LidClash {
  Lid lid = 0;  ///< The first that is claimed twice.
  std::vector<PortGroup> claimants;
};
/// Groups of one subnet whose LID ranges overlap.
std::vector<LidClash> find_lid_clashes(const Topology& topology);

}  // namespace rdmakit
