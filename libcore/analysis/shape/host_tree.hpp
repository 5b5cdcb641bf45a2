#pragma once

#include <string>
#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// A branch of the tree by which a scheduler places jobs. It stands for all switches that serve the same
/// hosts, as the rails of one rack do.
struct HostBranch {
  std::vector<NodeRef> switches;
  std::vector<std::string> hosts;  ///< Only at the lowest level. Each host is in one branch.
  std::vector<size_t> children;    ///< Places of earlier branches.
};

/// The selected hosts that have a name, without any storage fabric. Children come before their parents.
std::vector<HostBranch> host_tree(const Sweep& sweep);

}  // namespace rdmakit
