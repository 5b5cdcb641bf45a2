#pragma once

#include <string>
#include <vector>

#include "model/fabric/sweep.hpp"
#include "model/fabric/tiers.hpp"

namespace rdmakit {

/// Whether a picture of the selection has the node: it has a selected port, or a cable to one.
bool is_in_picture(const Sweep& sweep, NodeRef node);

/// Switches of one tier that belong together.
struct SwitchGroup {
  unsigned tier = 0;
  std::string title;  ///< Their subnet, and their director or their pod and rail. It may be empty.
  std::vector<NodeRef> switches;
};

/// All switches, by tier and then by title.
std::vector<SwitchGroup> group_switches(const Topology& topology, const Tiers& tiers);

}  // namespace rdmakit
