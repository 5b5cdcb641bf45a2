#pragma once

#include "analysis/fabric/rules.hpp"
#include "model/fabric/links.hpp"

namespace rdmakit {

/// A port, or a whole node. It may be of the expected cabling, when the sweep no longer has it.
struct FabricEnd {
  NodeRef node;
  PortRef port;
  const Gap* gap = nullptr;  ///< Names the place when no topology has it.

  FabricEnd(PortRef of) : node(of.node()), port(of) {}
  FabricEnd(NodeRef whole) : node(whole) {}
  FabricEnd(const Gap& unplaced) : gap(&unplaced) {}

  /// The same in every topology.
  using Identity = std::tuple<std::optional<Guid>, std::optional<PortNumber>, std::string_view>;
  Identity identity() const;
};
using FabricEnds = std::vector<FabricEnd>;
FabricEnds ends_of(const Link& link);
/// Its port, or the whole switch.
FabricEnd end_of(const Endpoint& endpoint);
/// The place of a measurement that has none.
FabricEnd whole_fabric();

/// Which of its signs made a rule fire.
enum class Sign {
  none,
  between_switches,    ///< link_flap: no host's boot can explain it.
  own_count,           ///< link_flap: the adapter counted it itself.
  other_rails,         ///< link_flap: the host's other links went down far less often.
  too_often,           ///< link_flap: more often than a host boots.
  unwitnessed,         ///< link_flap: or a restart of a switch whose other cables were not read.
  counters_restarted,  ///< switch_restart
  enabled,             ///< link_degraded: below what both ends have enabled,
  earlier,             ///< below what it was (for node_not_found: it was there),
  peers,               ///< or below the other cables of its switch.
  like_a_host,         ///< silent_ports: their places lead to adapters elsewhere.
  damaged,             ///< A lost cable had errors or flaps before.
  lost_route,          ///< unread_node: a link between switches is gone too.
  out_of_reach,        ///< no_manager: it may be among the nodes that do not answer.
  fewer_cables,        ///< route_imbalance: its switch has more cables to other neighbours.
  slow_receiver,       ///< congestion_root
  full_link,
  planned,     ///< switch_down, host_down: a whole part of a cable plan is absent.
  lopsided,    ///< uplinks
  other_leaf,  ///< rail: it is on the right rail.
  too_young,   ///< high_ber: the port has not counted for long enough.
  stopped,     ///< high_ber: no error has come since the baseline.
};

/// A plug that belongs in another port.
struct PlugMove {
  PortRef from;
  PortRef to;  ///< It may be of the expected cabling. None if the cable has no place.
};

struct FabricFinding : BasicFinding<FabricEnd> {
  Sign sign = Sign::none;
  /// Other places that the evidence speaks of, such as where a cable should lead.
  FabricEnds related;
  std::optional<LinkRate> due_rate;
  const Gap* gap = nullptr;
  /// What mends a wrong cable. Several go in a circle, and are one job that their findings share.
  std::vector<PlugMove> moves;
  SubnetManagers managers;  ///< Those that the evidence speaks of.

  FabricFinding(FabricRule which, Severity how_bad, FabricEnds where)
      : BasicFinding{describe(which), how_bad, std::move(where)} {}

  bool is(FabricRule which) const { return rule == describe(which); }
  /// Adds a measurement that is no counter.
  FabricFinding& measure(const FabricEnd& at, std::string name, Value value, Value limit = {});
  /// The first measurement of that name, or an absent value.
  Value measured(std::string_view name) const;
};
using FabricFindings = std::vector<FabricFinding>;

}  // namespace rdmakit
