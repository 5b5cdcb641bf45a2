#pragma once

#include <compare>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/fabric/hardware.hpp"
#include "model/fabric/stable_vector.hpp"

namespace rdmakit {

/// Places in one topology. Across topologies, a port's identity is its node's GUID and its number.
enum class NodeId : uint32_t {};
enum class PortId : uint32_t {};

template <class Id>
constexpr size_t index_of(Id id) {
  return static_cast<size_t>(id);
}

class Topology;
class PortRef;

/// A node of a topology, or none. Like a pointer, it is valid while the topology lives.
class NodeRef {
 public:
  NodeRef() = default;
  NodeRef(const Topology& topology, NodeId id) : topology_(&topology), id_(id) {}

  explicit operator bool() const { return topology_ != nullptr; }
  auto operator<=>(const NodeRef&) const = default;  // NOLINT(modernize-use-nullptr)
  NodeId id() const { return id_; }
  const Node& operator*() const;
  const Node* operator->() const { return &**this; }

  /// In ascending order. A switch has all of its ports; an adapter, those that were seen.
  std::vector<PortRef> ports() const;
  size_t port_count() const;
  PortRef port(PortNumber number) const;
  /// It must have one.
  PortRef first_port() const;
  /// Natural order of names, then GUID. The other node may be of another topology.
  bool is_listed_before(NodeRef other) const;

 private:
  const Topology* topology_ = nullptr;
  NodeId id_{};
};

/// A port of a topology, or none.
class PortRef {
 public:
  PortRef() = default;
  PortRef(const Topology& topology, PortId id) : topology_(&topology), id_(id) {}

  explicit operator bool() const { return topology_ != nullptr; }
  auto operator<=>(const PortRef&) const = default;  // NOLINT(modernize-use-nullptr)
  PortId id() const { return id_; }
  const Port& operator*() const;
  const Port* operator->() const { return &**this; }

  NodeRef node() const;
  /// The far end of its cable, if that is known.
  PortRef peer() const;

 private:
  const Topology* topology_ = nullptr;
  PortId id_{};
};

/// The nodes, ports and cables of a fabric. Only a SweepBuilder changes one, so sweeps can share it.
class Topology {
 public:
  /// Bounds the memory that a saved file can claim. A subnet has at most 49,151 LIDs.
  static constexpr size_t most_ports = 500'000;

  /// In the order in which they were found.
  std::vector<NodeRef> nodes() const;
  std::vector<PortRef> ports() const;
  size_t node_count() const { return nodes_.size(); }
  size_t port_count() const { return ports_.size(); }

  NodeRef find_node(Guid guid) const;
  PortRef find_port(Guid guid, PortNumber number) const;

 private:
  friend class NodeRef;
  friend class PortRef;
  friend class SweepBuilder;

  struct NumberedPort {
    PortNumber number = 0;
    PortId id{};
  };
  struct NodeEntry {
    Node node;
    std::vector<NumberedPort> ports;
  };
  struct PortEntry {
    Port port;
    NodeId node{};
    std::optional<PortId> peer;
  };

  /// Where a port with this number is, or belongs, among the node's.
  std::vector<NumberedPort>::const_iterator place_of_port(NodeId node, PortNumber number) const;
  /// Notes each node's place for NodeRef::is_listed_before(), which then need not compare names.
  void rank_nodes();

  StableVector<NodeEntry> nodes_;
  StableVector<PortEntry> ports_;
  std::unordered_map<Guid, NodeId> by_guid_;
  std::vector<uint32_t> ranks_;  ///< By node id. Empty while a builder may change names.
};

inline const Node& NodeRef::operator*() const {
  return topology_->nodes_[index_of(id_)].node;
}

inline const Port& PortRef::operator*() const {
  return topology_->ports_[index_of(id_)].port;
}

inline NodeRef PortRef::node() const {
  return {*topology_, topology_->ports_[index_of(id_)].node};
}

inline PortRef PortRef::peer() const {
  const auto peer = topology_->ports_[index_of(id_)].peer;
  return peer ? PortRef(*topology_, *peer) : PortRef();
}

}  // namespace rdmakit
