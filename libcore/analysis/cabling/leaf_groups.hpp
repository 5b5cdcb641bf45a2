#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/cabling/rail_pattern.hpp"

namespace rdmakit {

/// For each host, the switch of each of its adapters, in the order of their names.
using HostLeaves = std::map<std::string, std::vector<Leaf>>;

/// All leaves that serve the same hosts, as the rails of one rack do.
struct LeafGroup {
  std::vector<Leaf> leaves;
  std::vector<std::string> hosts;
};

/// A host goes where most of its adapters are, or else where its first one is.
std::vector<LeafGroup> leaf_groups(const HostLeaves& hosts, size_t leaf_count);

}  // namespace rdmakit
