#pragma once

#include <map>

#include "analysis/counters/rises.hpp"
#include "analysis/counters/stall_map.hpp"
#include "analysis/fabric/evidence.hpp"
#include "analysis/fabric/folded_evidence.hpp"
#include "model/delta.hpp"
#include "model/fabric/places.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {

/// What the rules may look up. It never changes, so no rule can depend on another.
class Facts : public FabricPlaces {
 public:
  explicit Facts(FabricEvidence of);
  Facts(const Facts&) = delete;
  Facts& operator=(const Facts&) = delete;

  /// Plane by plane. Only routes are judged in this.
  const Sweep& as_read;
  /// Null unless it has planes. The evidence and the sweep then have whole cables and switches.
  const std::unique_ptr<const FoldedEvidence> folded;
  const FabricEvidence evidence;
  const Sweep& sweep;
  /// Those with a selected end.
  const std::vector<Link> links;

  /// The sweep's port for one as it was read. One inside a switch has none, and stays as it is.
  PortRef cable_end(PortRef read) const {
    return folded && folded->now().end_of(read) ? folded->now().end_of(read) : read;
  }

  /// The port in the baseline.
  PortRef earlier(PortRef port) const { return in_baseline_ ? in_baseline_->find(port) : PortRef(); }
  Delta<PortCounter> delta(PortRef port) const;
  /// Nothing if the counter was not read, or there is no port.
  std::optional<Change> change(PortRef port, PortCounter counter) const;

  /// A port or node of the sweep in the expected cabling, and the other way round.
  template <class Ref>
  Ref planned(Ref now) const {
    return in_plan_ ? in_plan_->find(now) : Ref();
  }
  template <class Ref>
  Ref present(Ref in_plan) const {
    return in_sweep_.find(in_plan);
  }
  /// For a port with no far end: the one that it should have, unless that is now cabled elsewhere.
  PortRef lost_peer(PortRef port) const;
  /// A link's ends, with the expected far end if it has none.
  Places cable_of(const Link& link) const;
  /// Whether the selection covers the port, or either end of the cable that it should have.
  bool concerns(PortRef port) const;
  /// A switch that is only the far end of a selected host's cable is not what was asked about.
  bool is_selected_whole(NodeRef node) const;
  /// Whether there are selected ports, and none of them has a link.
  bool selection_is_down() const { return selection_is_down_; }

  /// The linked ports of all adapters of the same host, this adapter's included. For a node that is not
  /// known to be a host's, its own.
  std::vector<PortRef> rails_of(NodeRef adapter) const;
  const std::map<std::string, std::vector<PortRef>>& rails_by_host() const { return rails_; }
  std::vector<const Gap*> gaps(std::initializer_list<GapKind> kinds) const;
  Places place_of(const Gap& gap) const;
  const StallMap& stalls() const { return *stalls_; }
  const LinkDownCauses& link_downs() const { return *link_downs_; }
  const std::vector<LinkRises>& rises() const;

 private:
  PortLookup in_sweep_;
  std::optional<PortLookup> in_baseline_;
  std::optional<PortLookup> in_plan_;
  std::map<std::string, std::vector<PortRef>> rails_;
  std::optional<StallMap> stalls_;
  std::optional<LinkDownCauses> link_downs_;
  mutable std::optional<std::vector<LinkRises>> rises_;  ///< Found when they are first asked for.
  bool selection_is_down_ = false;
};

}  // namespace rdmakit
