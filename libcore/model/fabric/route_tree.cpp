#include "model/fabric/route_tree.hpp"

namespace rdmakit {

RouteTree::RouteTree(const Topology& topology, const ForwardingTables& tables)
    : topology_(topology), tables_(tables), exits_(topology.node_count()), visits_(topology.node_count()) {
  for (const PortRef port : topology.ports()) {
    if (!port.node()->is_switch()) continue;
    std::vector<Exit>& exits = exits_[index_of(port.node().id())];
    exits.resize(std::max(exits.size(), port->number + size_t{1}));
    Exit& exit = exits[port->number] = {port.id(), port.peer().id(), {}, failure_at(port)};
    if (!exit.failure && port.peer().node()->is_switch()) exit.next = port.peer().node().id();
  }
}

void RouteTree::aim_at(const Endpoint& to, Lid lid) {
  to_ = &to;
  lid_ = lid;
  ++aim_;
  hops_.clear();
}

Outcome RouteTree::outcome_from(const Neighbours& senders, const Endpoint& sender) {
  if (senders.first_switch) return outcome_at(senders.first_switch.id());
  follow_route(tables_, sender, *to_, lid_, trace_);
  return trace_.outcome;
}

/// Its outcome is left as a loop if the route goes on.
RouteTree::Hop RouteTree::first_hop_at(NodeId node) const {
  const auto number = tables_.exit_for({topology_, node}, lid_);
  const std::vector<Exit>& exits = exits_[index_of(node)];
  if (!number) return {.node = node, .outcome = Outcome::unread};
  if (*number == 0)
    return {.node = node,
            .outcome = node == to_->port.node().id() ? Outcome::arrived : Outcome::misdelivered};
  if (*number >= exits.size()) return {.node = node, .outcome = Outcome::hole};
  const Exit& exit = exits[*number];
  if (exit.next) return {node, exit.port, exit.next};
  if (exit.failure) return {node, exit.port, {}, *exit.failure};
  return {node,
          exit.port,
          {},
          to_->is_entered_by({topology_, exit.peer}) ? Outcome::arrived : Outcome::misdelivered};
}

Outcome RouteTree::outcome_at(NodeId start) {
  std::optional<NodeId> node = start;
  for (; node && visits_[index_of(*node)].aim != aim_; node = hop_at(*node).next) {
    visits_[index_of(*node)] = {aim_, first_hop_at(*node)};
    way_.push_back(*node);
  }
  const Outcome outcome = hop_at(node ? *node : way_.back()).outcome;
  for (; !way_.empty(); way_.pop_back()) {
    Hop& hop = visits_[index_of(way_.back())].hop;
    hop.outcome = outcome;
    hops_.push_back(hop);
  }
  return outcome;
}

}  // namespace rdmakit
