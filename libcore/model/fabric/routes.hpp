#pragma once

#include <array>
#include <optional>
#include <vector>

#include "model/fabric/topology.hpp"

// The switches' forwarding tables, and where they lead a packet.
namespace rdmakit {

/// Where routes start and end: a port of an adapter, or a switch by any of its ports.
struct Endpoint {
  PortRef port;
  std::vector<Lid> lids;  ///< Each may have its own routes. Empty if nothing can be sent to it.
  unsigned plane = 0;     ///< That of its first switch.

  Endpoint() = default;
  /// With all of the port's LIDs.
  explicit Endpoint(PortRef at);

  bool is_switch() const { return port.node()->is_switch(); }
  bool is_same_as(const Endpoint& other) const {
    return is_switch() ? port.node() == other.port.node() : port == other.port;
  }
  /// No route leads from one subnet or plane to another.
  bool can_reach(const Endpoint& other) const {
    return (plane == other.plane || plane == 0 || other.plane == 0) && port->subnet == other.port->subnet;
  }
  /// Whether a packet that enters this port has arrived. Any plane of its adapter will do.
  bool is_entered_by(PortRef entry) const;
  /// The first switch that its packets meet, if there is one.
  NodeRef first_switch() const;
};
using Endpoints = std::vector<Endpoint>;

/// Each of `some` with each of `others`, in both directions.
struct EndpointPairs {
  Endpoints some;
  Endpoints others;
};

/// The parts of the linear forwarding tables that were read.
class ForwardingTables {
 public:
  static constexpr size_t block_size = 64;
  static constexpr PortNumber no_route = 255;
  using Block = std::array<PortNumber, block_size>;

  /// The highest LID that the switch forwards.
  void set_top(NodeRef node, Lid top) { table_of(node).top = top; }
  void set_block(NodeRef node, size_t index, const Block& block);
  void set_adaptive(NodeRef node, bool is_on) { table_of(node).is_adaptive = is_on; }
  /// `from` is of the other's topology, and `to` of this one's.
  void copy_table(const ForwardingTables& other, NodeRef from, NodeRef to) {
    if (index_of(from.id()) < other.by_node_.size()) table_of(to) = other.by_node_[index_of(from.id())];
  }
  /// How many switches have said that adaptive routing is on. Nothing if none has said either.
  std::optional<size_t> adaptive_switches() const;
  /// These give nothing if that was not read.
  std::optional<Lid> top_of(NodeRef node) const {
    return index_of(node.id()) < by_node_.size() ? by_node_[index_of(node.id())].top : std::nullopt;
  }
  std::optional<PortNumber> exit_for(NodeRef node, Lid lid) const {
    const auto top = top_of(node);
    if (!top) return std::nullopt;
    if (lid > *top) return no_route;
    const auto& blocks = by_node_[index_of(node.id())].blocks;
    const size_t index = lid / block_size;
    if (index >= blocks.size() || !blocks[index]) return std::nullopt;
    return (*blocks[index])[lid % block_size];
  }

 private:
  struct SwitchTable {
    std::optional<Lid> top;
    std::vector<std::optional<Block>> blocks;
    std::optional<bool> is_adaptive;
  };
  SwitchTable& table_of(NodeRef node);

  std::vector<SwitchTable> by_node_;
};

enum class Outcome {
  arrived,
  loop,
  hole,          ///< A switch has no entry for the LID.
  misdelivered,  ///< The tables lead to another node.
  dead_link,     ///< They lead to a port that is not active.
  no_lid,        ///< One of the two ends has not been set up by a subnet manager.
  unread,        ///< A table, or the node beyond a port, could not be read.
};
std::string_view to_string(Outcome outcome);
constexpr bool breaks_route(Outcome outcome) {
  return outcome != Outcome::arrived && outcome != Outcome::unread;
}

/// The way of one packet.
struct Trace {
  std::vector<PortRef> hops;  ///< The ports by which it leaves each node.
  Outcome outcome = Outcome::arrived;
  NodeRef stop;  ///< The switch at which it fails. For a loop, the one that it reaches twice.

  bool is_broken() const { return breaks_route(outcome); }
};

/// How a route ends that leaves by this port, if it cannot get to the far end.
std::optional<Outcome> failure_at(PortRef exit);
/// Follows the tables from `from` to one LID of `to`. `trace` is overwritten, and keeps its memory.
void follow_route(const ForwardingTables& tables, const Endpoint& from, const Endpoint& to, Lid lid,
                  Trace& trace);

/// Endpoints whose routes differ only in their own cables, because they share their first switch.
struct Neighbours {
  std::vector<const Endpoint*> members;
  NodeRef first_switch;

  /// One that can stand for all in a route to `to`, which is not `to` itself. Null if there is none.
  const Endpoint* sender_to(const Endpoint& to) const {
    if (!members[0]->can_reach(to)) return nullptr;
    if (members[0]->port != to.port) return members[0];
    return members.size() > 1 ? members[1] : nullptr;
  }
  /// `its_switch` is the first switch of `to`.
  size_t senders_to(const Endpoint& to, NodeRef its_switch) const;
};
/// It leaves out the endpoints that have no LID, and points to the rest.
std::vector<Neighbours> group_by_switch(const Endpoints& endpoints);

}  // namespace rdmakit
