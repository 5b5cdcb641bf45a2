#pragma once

#include <span>

#include "model/fabric/routes.hpp"

namespace rdmakit {

/// The routes to one LID. Routes that meet at a switch go on together, so each switch is looked at once.
class RouteTree {
 public:
  RouteTree(const Topology& topology, const ForwardingTables& tables);

  void aim_at(const Endpoint& to, Lid lid);
  /// As follow_route() would give it.
  Outcome outcome_from(const Neighbours& senders, const Endpoint& sender);

  /// Where a switch sends the LID.
  struct Hop {
    NodeId node{};
    std::optional<PortId> exit;
    std::optional<NodeId> next;  ///< Only a switch.
    Outcome outcome = Outcome::loop;
  };
  /// Those of the routes that were asked for. Outside a loop, each comes after the one that it leads to.
  std::span<const Hop> hops() const { return hops_; }
  const Hop& hop_at(NodeId node) const { return visits_[index_of(node)].hop; }

 private:
  /// A switch's port, laid out for millions of looks.
  struct Exit {
    std::optional<PortId> port;
    PortId peer{};
    std::optional<NodeId> next;
    std::optional<Outcome> failure = Outcome::hole;
  };
  struct Visit {
    uint32_t aim = 0;
    Hop hop;
  };

  Hop first_hop_at(NodeId node) const;
  Outcome outcome_at(NodeId start);

  const Topology& topology_;
  const ForwardingTables& tables_;
  std::vector<std::vector<Exit>> exits_;  ///< By node id and port number.
  const Endpoint* to_ = nullptr;
  Lid lid_ = 0;
  uint32_t aim_ = 0;
  std::vector<Visit> visits_;
  std::vector<Hop> hops_;
  std::vector<NodeId> way_;
  Trace trace_;
};

}  // namespace rdmakit
