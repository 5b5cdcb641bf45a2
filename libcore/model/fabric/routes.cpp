#include "model/fabric/routes.hpp"

#include <algorithm>
#include <map>

#include "model/fabric/planes.hpp"

namespace rdmakit {
namespace {

/// Leaves a node by `exit`. Returns how the route ends, or nothing if it goes on at the switch beyond.
std::optional<Outcome> take_hop(PortRef exit, const Endpoint& to, Trace& trace) {
  trace.hops.push_back(exit);
  if (const auto failure = failure_at(exit)) return failure;
  const PortRef peer = exit.peer();
  if (!peer.node()->is_switch()) return to.is_entered_by(peer) ? Outcome::arrived : Outcome::misdelivered;
  trace.stop = peer.node();
  const bool was_here = std::any_of(trace.hops.begin(), trace.hops.end(),
                                    [&](PortRef hop) { return hop.node() == trace.stop; });
  return was_here ? std::optional(Outcome::loop) : std::nullopt;
}

std::optional<Outcome> forward(const ForwardingTables& tables, const Endpoint& to, Lid lid, Trace& trace) {
  const auto number = tables.exit_for(trace.stop, lid);
  if (!number) return Outcome::unread;
  if (*number == 0) return trace.stop == to.port.node() ? Outcome::arrived : Outcome::misdelivered;
  const PortRef exit = trace.stop.port(*number);
  return exit ? take_hop(exit, to, trace) : Outcome::hole;
}

}  // namespace

Endpoint::Endpoint(PortRef at) : port(at) {
  if (const NodeRef first = first_switch()) plane = first->plane;
  if (!at->lid || (!is_switch() && !at->may_carry_traffic())) return;
  for (unsigned offset = 0; offset < 1U << at->lmc; ++offset) {
    if (const auto lid = unicast_lid(*at->lid + offset)) lids.push_back(*lid);
  }
}

bool Endpoint::is_entered_by(PortRef entry) const {
  return entry == port || (entry.node() == port.node() && plane_of(entry) != 0 && plane_of(port) != 0);
}

NodeRef Endpoint::first_switch() const {
  if (is_switch()) return port.node();
  return port.peer() && port.peer().node()->is_switch() ? port.peer().node() : NodeRef();
}

ForwardingTables::SwitchTable& ForwardingTables::table_of(NodeRef node) {
  by_node_.resize(std::max(by_node_.size(), index_of(node.id()) + 1));
  return by_node_[index_of(node.id())];
}

void ForwardingTables::set_block(NodeRef node, size_t index, const Block& block) {
  auto& blocks = table_of(node).blocks;
  blocks.resize(std::max(blocks.size(), index + 1));
  blocks[index] = block;
}

std::optional<size_t> ForwardingTables::adaptive_switches() const {
  std::optional<size_t> count;
  for (const SwitchTable& table : by_node_) {
    if (table.is_adaptive) count = count.value_or(0) + (*table.is_adaptive ? 1 : 0);
  }
  return count;
}

std::optional<Outcome> failure_at(PortRef exit) {
  if (!exit->may_carry_traffic()) return Outcome::dead_link;
  return exit.peer() ? std::nullopt : std::optional(Outcome::unread);
}

std::string_view to_string(Outcome outcome) {
  constexpr std::array<std::string_view, 7> names{"arrived",   "loop",   "hole",  "misdelivered",
                                                  "dead_link", "no_lid", "unread"};
  return names[static_cast<size_t>(outcome)];
}

void follow_route(const ForwardingTables& tables, const Endpoint& from, const Endpoint& to, Lid lid,
                  Trace& trace) {
  trace.hops.clear();
  trace.stop = from.port.node();
  std::optional<Outcome> outcome;
  if (from.lids.empty() || to.lids.empty()) {
    if (!from.is_switch()) trace.hops.push_back(from.port);
    outcome = Outcome::no_lid;
  } else if (!from.is_switch()) {
    outcome = take_hop(from.port, to, trace);
  }
  while (!outcome) outcome = forward(tables, to, lid, trace);
  trace.outcome = *outcome;
}

size_t Neighbours::senders_to(const Endpoint& to, NodeRef its_switch) const {
  if (first_switch != its_switch) return members.size();
  return static_cast<size_t>(std::count_if(members.begin(), members.end(),
                                           [&](const Endpoint* each) { return each->port != to.port; }));
}

std::vector<Neighbours> group_by_switch(const Endpoints& endpoints) {
  std::vector<Neighbours> groups;
  std::map<NodeRef, size_t> places;
  for (const Endpoint& endpoint : endpoints) {
    if (endpoint.lids.empty()) continue;
    const NodeRef first = endpoint.first_switch();
    const size_t place = first ? places.try_emplace(first, groups.size()).first->second : groups.size();
    if (place == groups.size()) groups.push_back({.first_switch = first});
    groups[place].members.push_back(&endpoint);
  }
  return groups;
}

}  // namespace rdmakit
