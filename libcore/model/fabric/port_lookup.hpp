#pragma once

#include <map>
#include <unordered_map>

#include "model/fabric/topology.hpp"

namespace rdmakit {

/// Finds, in one topology, the ports and nodes of another. Saved text may know an adapter only by its port
/// GUID, so that serves as a second key. A node that has only a stand-in for a GUID goes by its name.
class PortLookup {
 public:
  explicit PortLookup(const Topology& topology);

  NodeRef find(NodeRef node) const;
  PortRef find(PortRef port) const;
  /// Whether it has any of the other's nodes. If not, the two are different subnets.
  bool overlaps(const Topology& other) const;

 private:
  NodeRef find_node(NodeRef node, std::optional<Lid> lid) const;
  NodeRef find_by_name(std::string_view name, std::optional<Lid> lid) const;

  const Topology& topology_;
  std::unordered_map<Guid, NodeRef> by_port_guid_;
  bool has_stand_ins_ = false;
  /// Filled when it is first needed. With a LID, the key tells namesakes apart.
  mutable std::map<std::pair<std::string_view, std::optional<Lid>>, NodeRef> by_name_;
};

}  // namespace rdmakit
