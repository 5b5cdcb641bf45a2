#pragma once

#include <unordered_map>

#include "model/fabric/topology.hpp"

namespace rdmakit {

/// Finds, in one topology, the ports and nodes of another. Saved text may know an adapter only by its port
/// GUID, so that serves as a second key.
class PortLookup {
 public:
  explicit PortLookup(const Topology& topology);

  NodeRef find(NodeRef node) const;
  PortRef find(PortRef port) const;
  /// Whether it has any of the other's nodes. If not, the two are different subnets.
  bool overlaps(const Topology& other) const;

 private:
  const Topology& topology_;
  std::unordered_map<Guid, NodeRef> by_port_guid_;
};

}  // namespace rdmakit
