#pragma once

#include <functional>
#include <vector>

#include "model/delta.hpp"
#include "model/fabric/links.hpp"

namespace rdmakit {

class Facts;

/// What shows that a link's downs were flaps.
enum class FlapProof {
  none,
  between_switches,  ///< No host's boot can explain it.
  own_count,         ///< The adapter counted it itself.
  other_rails,       ///< The host's other links went down far less often.
  too_often,         ///< More often than a host boots.
  unwitnessed,       ///< Or it is a restart of a switch whose other cables were not read.
  seen_down,         ///< Sweeps keep finding it down while its nodes run.
};

enum class HarmlessCause {
  unknown,
  reboot,
  restart,
  retraining,  ///< The link came back, or changed its rate or its far end, which it cannot do while it is up.
};

/// Whether a port's counters fell as they do at a boot.
bool has_started_again(const Delta<PortCounter>& delta);

/// The link-downs that a link's ends may have gained by what is known to have happened to it since they were
/// read. `earlier` finds a port in the baseline.
uint64_t link_downs_due(const Link& link, const std::function<PortRef(PortRef)>& earlier);

/// Why a link went down, as far as the counters can tell.
struct LinkDowns {
  uint64_t counted = 0;  ///< By the end that counted more.
  uint64_t flaps = 0;    ///< Those that nothing harmless explains.
  FlapProof proof = FlapProof::none;
  bool is_total = false;
  bool were_due = false;       ///< The link is known to have been down, or to have changed.
  bool may_be_hidden = false;  ///< None was counted, but a clear may have made a rise look like none.
  HarmlessCause harmless_cause = HarmlessCause::unknown;  ///< Of the others.
  NodeRef restarted_switch;
};

/// Tells flaps from reboots and restarts.
///
/// A flap is counted at both ends of the cable. A boot or a restart is counted only at the far end, since
/// the node's own counters start again, and it is counted on all of the node's cables alike.
class LinkDownCauses {
 public:
  explicit LinkDownCauses(const Facts& facts);

  LinkDowns explain(const Link& link) const;
  /// Whether the node's counters fell since the baseline.
  bool started_again(NodeRef node) const { return nodes_[index_of(node.id())].started_again; }
  /// The same for one port.
  bool started_again(PortRef port) const { return at(port).started_again; }
  /// Whether any of them did.
  bool was_cleared(NodeRef node) const { return nodes_[index_of(node.id())].was_cleared; }

 private:
  struct End {
    uint64_t count = 0;
    bool is_known = false;
    bool is_total = true;
    bool started_again = false;
    bool was_cleared = false;
    std::optional<WallTime> counted_from;  ///< Earlier than the baseline if that missed the port.
  };
  struct NodeHistory {
    bool started_again = false;
    bool was_cleared = false;  ///< Some counter fell. Others may have been cleared too, and risen again.
    uint64_t restarts = 0;     ///< Of a switch, since the baseline.
    bool counted_less_than_a_neighbor = false;  ///< So it has probably started later.
  };

  static uint64_t excess(uint64_t count, uint64_t allowed) { return count > allowed ? count - allowed : 0; }
  static uint64_t median_of(std::vector<uint64_t> values);
  static bool is_on_switch(PortRef port);
  static bool started_later(NodeRef node, NodeRef other);

  const End& at(PortRef port) const;
  /// What the far end counted on top of this port's own count.
  uint64_t surplus_at_far_end(PortRef port) const { return excess(at(port.peer()).count, at(port).count); }
  uint64_t restarts_of(NodeRef node) const { return nodes_[index_of(node.id())].restarts; }
  bool may_have_restarted_unseen(PortRef port) const;
  void explain_between_switches(const Link& link, LinkDowns& downs) const;
  void explain_host_link(PortRef switch_port, PortRef adapter, LinkDowns& downs) const;
  uint64_t own_flaps(PortRef adapter, bool is_total) const;
  uint64_t excess_over_other_rails(PortRef switch_port) const;
  uint64_t excess_over_any_host(PortRef switch_port, PortRef adapter) const;

  // For changes since a baseline, in link_down_changes.cpp.
  void drop_what_was_judged(const std::vector<PortRef>& ports);
  void find_restarts();
  uint64_t count_restarts(NodeRef node) const;
  uint64_t falls_of_all_uplinks(NodeRef node) const;
  uint64_t new_flaps_between(const Link& link, uint64_t counted) const;
  uint64_t unexplained_change(PortRef adapter) const;
  bool change_stands_out(PortRef switch_port, const std::vector<PortRef>& others, uint64_t most,
                         uint64_t surplus) const;
  bool is_too_often_for_boots(PortRef switch_port, PortRef adapter, double seconds) const;

  // For totals of unknown age, in link_down_totals.cpp.
  uint64_t restarts_behind_totals(PortRef port) const;
  bool totals_show_restart(PortRef port) const;
  uint64_t common_to_switch(PortRef port, bool of_switches) const;
  uint64_t old_flaps_between(PortRef lower) const;
  uint64_t unexplained_total(PortRef adapter) const;
  bool total_stands_out(PortRef switch_port, const std::vector<PortRef>& others, uint64_t surplus) const;
  bool is_as_old(NodeRef other, PortRef switch_port) const;
  bool is_too_many_for_boots(PortRef switch_port) const;

  const Facts& facts_;
  std::vector<End> ends_;
  std::vector<NodeHistory> nodes_;
};

}  // namespace rdmakit
