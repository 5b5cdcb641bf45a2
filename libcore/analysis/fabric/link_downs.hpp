#pragma once

#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// Why a link went down, as far as the counters can tell.
struct LinkDowns {
  uint64_t counted = 0;  ///< By the end that counted more.
  uint64_t flaps = 0;    ///< Those that nothing harmless explains.
  Sign sign = Sign::none;
  bool is_total = false;
  bool may_be_hidden = false;  ///< None was counted, but a clear may have made a rise look like none.
  /// Explains the others: host_reboot, switch_restart or link_down_unknown.
  FabricRule harmless_cause = FabricRule::link_down_unknown;
  NodeRef restarted_switch;
};

/// Tells flaps from reboots and restarts.
///
/// A flap is counted at both ends of the cable. A boot or a restart is counted only at the far end, since
/// the node's own counters start again, and it is counted on all of the node's cables alike.
class LinkDownWitness {
 public:
  explicit LinkDownWitness(const Facts& facts);

  LinkDowns explain(const Link& link) const;
  /// Whether the node's counters fell since the baseline.
  bool started_again(NodeRef node) const { return nodes_[index_of(node.id())].started_again; }
  /// Whether any of them did.
  bool was_cleared(NodeRef node) const { return nodes_[index_of(node.id())].was_cleared; }

 private:
  struct End {
    uint64_t count = 0;
    bool is_known = false;
    bool is_total = true;
    bool started_again = false;
  };
  struct NodeHistory {
    bool started_again = false;
    bool was_cleared = false;  ///< Some counter fell. Others may have been cleared too, and risen again.
    uint64_t restarts = 0;     ///< Of a switch, since the baseline.
    bool looks_young = false;  ///< A neighbour counted more link-downs than it did itself.
  };

  const End& at(PortRef port) const;
  uint64_t restarts_of(NodeRef node) const { return nodes_[index_of(node.id())].restarts; }
  /// What the far end counted beyond this port's own count.
  uint64_t surplus_beyond(PortRef port) const;
  uint64_t count_restarts(NodeRef node) const;
  uint64_t falls_of_all_uplinks(NodeRef node) const;
  bool may_have_restarted_unseen(PortRef port) const;
  uint64_t restarts_behind_totals(PortRef port) const;
  uint64_t common_to_switch(PortRef port, bool of_switches) const;
  void explain_between_switches(const Link& link, LinkDowns& downs) const;
  void explain_host_link(PortRef switch_port, PortRef adapter, LinkDowns& downs) const;
  uint64_t own_flaps(PortRef adapter, bool is_total) const;
  uint64_t beyond_other_rails(PortRef switch_port, bool is_total) const;
  bool is_as_old(NodeRef other, PortRef switch_port) const;
  uint64_t beyond_any_host(PortRef switch_port, PortRef adapter, bool is_total) const;

  const Facts& facts_;
  std::vector<End> ends_;
  std::vector<NodeHistory> nodes_;
};

}  // namespace rdmakit
