#pragma once

#include <string>
#include <vector>

#include "analysis/fleet/host_types.hpp"

namespace rdmakit {

/// A host whose rails are not in the subnets in which its companions have theirs.
struct OddSubnets {
  struct Rail {
    const FleetPort* port = nullptr;
    std::string subnet;
    std::string usual;
  };

  const FleetHost* host = nullptr;
  std::vector<Rail> rails;
  size_t peers = 0;
  bool is_on_other_rail = false;  ///< One of them is in the subnet of another rail.
  bool may_be_other_rack = false;
  /// It has one rail, and no switch to show whether its address is mistyped or its rack is new.
  bool is_in_doubt = false;
};

/// A site may have a subnet for each rail, for each rail of each rack, or for each cable. So hosts that share
/// one subnet should share all, and nothing more is assumed.
std::vector<OddSubnets> find_odd_subnets(const HostType& type);

}  // namespace rdmakit
