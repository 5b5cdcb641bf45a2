#pragma once

#include <string>
#include <vector>

#include "model/fabric/sweep.hpp"

// One sweep holds all subnets that were read. Where there are several, each port has its subnet's name.

namespace rdmakit {

/// In natural order. The only subnet has an empty name.
std::vector<std::string> subnets_of(const Topology& topology);

/// Prefixes and LIDs repeat from one subnet to the next, so only a common switch tells. Between adapters
/// without a switch, a common port does.
bool are_one_subnet(const Topology& a, const Topology& b);

struct NamedSweep {
  std::string subnet;
  Sweep sweep;
};

/// One sweep of them all. Its selection is theirs, but it has yet to be told which names were not found.
Sweep join_subnets(const std::vector<NamedSweep>& parts);

/// Gives the subnets the names that they had before, so that labels last. If the sweep should have every
/// subnet, each that it has lost becomes a gap.
void follow_subnets(Sweep& sweep, const Sweep& before);

}  // namespace rdmakit
