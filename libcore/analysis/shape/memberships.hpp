#pragma once

#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// An adapter that is not in a partition as its peers are.
struct OddMembership {
  PortRef port;
  PKey partition = 0;
  Membership own = Membership::none;
  Membership usual = Membership::none;
  size_t peers = 0;  ///< Those that have the usual membership.
  /// Its host's other adapters are in the partition, or it is in none that its peers lack. So it is no other
  /// tenant's.
  bool is_left_out = false;
  bool can_talk = false;  ///< To such a peer, in any partition.
};

/// The peers of an adapter are those of the same name, on the same subnet, in hosts that are named alike. If
/// its host is in a partition at all, only the hosts that are in it count.
std::vector<OddMembership> find_odd_memberships(const Sweep& sweep);

}  // namespace rdmakit
