#pragma once

#include "model/fabric/settings.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// Puts a sweep and its topology together. The references that it gives out stay valid in the result.
class SweepBuilder {
 public:
  SweepBuilder() : SweepBuilder(Sweep()) {}
  /// Goes on from `start`, with a copy of its topology. The ids stay the same.
  explicit SweepBuilder(Sweep start);
  SweepBuilder(SweepBuilder&&) = default;
  SweepBuilder& operator=(SweepBuilder&&) = default;

  /// These find or create. They throw UsageError past Topology::most_ports. A new port is selected.
  NodeRef add_node(Guid guid);
  PortRef add_port(NodeRef node, PortNumber number);
  /// The same for a port that is only mentioned as the far end of another: a new one is not selected.
  PortRef add_far_end(NodeRef node, PortNumber number);
  /// Lets the node be found by another GUID too.
  void add_alias(NodeRef node, Guid guid) { topology_->by_guid_.emplace(guid, node.id()); }
  /// Throws UsageError past the same limit.
  void add_gap(Gap gap);

  /// Leave a node's GUID and a port's number as they are.
  Node& edit(NodeRef node) { return topology_->nodes_[index_of(node.id())].node; }
  Port& edit(PortRef port) { return topology_->ports_[index_of(port.id())].port; }
  /// Joins two ports, and parts each from the peer that it had.
  void connect(PortRef a, PortRef b);
  void disconnect(PortRef port);

  /// Renames the nodes that the map lists, notes which names are shared and which chips carry a plane, and
  /// labels the ports of known models. finish() does all but the first by itself.
  void settle_names(const NameMap& names = {});

  const Topology& topology() const { return *topology_; }
  /// The sweep so far.
  Sweep& sweep() { return sweep_; }
  const Sweep& sweep() const { return sweep_; }
  /// A sample that has no time gets the sweep's.
  Sweep finish() &&;

 private:
  std::optional<PortId>& peer_of(PortId port) { return topology_->ports_[index_of(port)].peer; }

  std::shared_ptr<Topology> topology_;
  Sweep sweep_;
};

/// The sweep with the map's names. Its topology is copied only if a name changes.
Sweep renamed(Sweep sweep, const NameMap& names);

}  // namespace rdmakit
