#pragma once

#include <vector>

#include "analysis/cabling/leaf_groups.hpp"
#include "analysis/fleet/host_types.hpp"

namespace rdmakit {

struct HeardCable {
  const FleetHost* host = nullptr;
  const FleetPort* port = nullptr;
  const Neighbour* neighbour = nullptr;

  Places ends() const { return {host->place(port->device, port->number), place_of(*neighbour)}; }
};

/// The cables that hosts have heard of by LLDP, numbered for the logic that a fabric's cables share.
struct HeardCabling {
  explicit HeardCabling(const std::vector<HostType>& types);

  std::vector<HeardCable> cables;
  std::vector<const Neighbour*> leaves;  ///< One port of each.
  /// A rail goes by its position's usual name, so a host that numbers its adapters otherwise is not
  /// miscabled.
  std::vector<HostRails> rails;
  HostLeaves leaves_of_hosts;
  size_t unheard = 0;  ///< Physical Ethernet ports that are in use.
};

}  // namespace rdmakit
