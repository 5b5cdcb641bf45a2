#pragma once

#include <vector>

#include "model/fabric/topology.hpp"

namespace rdmakit {

/// Whether the port's cable leads to a host, a storage server or a router, and not to a switch or to the
/// aggregation node inside one.
bool leads_to_a_host(PortRef port);

/// The levels of a tree. Tier 1 is the leaves, where the hosts are. Nothing on a fabric states them, so they
/// are inferred from the cabling.
class Tiers {
 public:
  explicit Tiers(const Topology& topology);

  /// 0 for a node that is no switch.
  unsigned of(NodeRef node) const { return by_node_[index_of(node.id())]; }
  /// By tier, and within one as listed.
  const std::vector<NodeRef>& switches() const { return switches_; }

  /// A switch's ports that have a cable, by where it leads.
  struct Cables {
    std::vector<PortRef> down;
    std::vector<PortRef> up;
    std::vector<PortRef> across;  ///< To its own tier.
  };
  Cables cables_of(NodeRef node) const;

 private:
  std::vector<unsigned> by_node_;
  std::vector<NodeRef> switches_;
};

}  // namespace rdmakit
