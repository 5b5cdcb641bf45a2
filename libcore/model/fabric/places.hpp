#pragma once

#include <unordered_map>
#include <vector>

#include "model/fabric/links.hpp"
#include "model/fabric/routes.hpp"
#include "model/place.hpp"

namespace rdmakit {

/// Turns the nodes and ports of any topologies into places, and those places back into what they came from.
class FabricPlaces {
 public:
  Place place(NodeRef node) const;
  Place place(PortRef port) const;
  /// Its port, or the whole switch.
  Place place(const Endpoint& endpoint) const {
    return endpoint.is_switch() ? place(endpoint.port.node()) : place(endpoint.port);
  }
  /// For a gap that no topology has a node for.
  static Place place(const Gap& gap);

  template <class Ref>
  Places places(const std::vector<Ref>& refs) const {
    Places all;
    all.reserve(refs.size());
    for (const Ref& ref : refs) all.push_back(place(ref));
    return all;
  }
  Places ends_of(const Link& link) const { return places(link.ends()); }

  /// None for a place that was made elsewhere.
  NodeRef node_at(const Place& place) const;
  PortRef port_at(const Place& place) const;

 private:
  struct Hash {
    size_t operator()(NodeRef node) const { return index_of(node.id()); }
  };

  /// A node's names are worked out once, since a large fabric has findings at most of its ports.
  mutable std::unordered_map<NodeRef, Place, Hash> places_;
  mutable std::unordered_map<const Place::Names*, NodeRef> nodes_;
};

}  // namespace rdmakit
