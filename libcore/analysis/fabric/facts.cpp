#include "analysis/fabric/facts.hpp"

#include "model/fabric/hosts.hpp"

namespace rdmakit {

Facts::Facts(FabricEvidence of)
    : as_read(of.sweep),
      folded(has_planes(*of.sweep.topology) ? std::make_unique<const FoldedEvidence>(of) : nullptr),
      evidence(folded ? folded->in_place_of(of) : std::move(of)),
      sweep(evidence.sweep),
      links(listed_links(sweep)),
      in_sweep_(*sweep.topology) {
  if (evidence.baseline != nullptr) in_baseline_.emplace(*evidence.baseline->topology);
  if (evidence.expected_cabling() != nullptr) in_plan_.emplace(*evidence.expected_cabling()->topology);
  for (const NodeRef node : sweep.topology->nodes()) {
    const auto host = certain_host_of(*node);
    for (const PortRef port : host ? node.ports() : std::vector<PortRef>()) {
      if (port.peer()) rails_[*host].push_back(port);
    }
  }
  selection_is_down_ = sweep.whole && !links.empty() &&
                       std::all_of(links.begin(), links.end(),
                                   [](const Link& link) { return !link.far && link.near->link_is_down(); });
  stalls_.emplace(*this);
  link_downs_.emplace(*this);
}

const std::vector<LinkRises>& Facts::rises() const {
  if (!rises_) rises_ = find_rises(*this);
  return *rises_;
}

Delta<PortCounter> Facts::delta(PortRef port) const {
  const PortRef before = earlier(port);
  return {before ? &evidence.baseline->sample(before) : nullptr, sweep.sample(port)};
}

std::optional<Change> Facts::change(PortRef port, PortCounter counter) const {
  return port ? delta(port)[counter] : std::nullopt;
}

PortRef Facts::lost_peer(PortRef port) const {
  const PortRef in_plan = port.peer() ? PortRef() : planned(port);
  const PortRef far = in_plan ? in_plan.peer() : PortRef();
  return present(far) && present(far).peer() ? PortRef() : far;
}

Places Facts::cable_of(const Link& link) const {
  const PortRef far = lost_peer(link.near);
  return ends_of(far ? link_of(far) : link);
}

bool Facts::concerns(PortRef port) const {
  const PortRef far = lost_peer(port);
  return sweep.selected.contains(port) || (far && evidence.expected_cabling()->selected.contains_cable(far));
}

bool Facts::is_selected_whole(NodeRef node) const {
  return std::ranges::all_of(node.ports(), [&](PortRef port) { return sweep.selected.contains(port); });
}

std::vector<PortRef> Facts::rails_of(NodeRef adapter) const {
  const auto host = certain_host_of(*adapter);
  if (host) return rails_.contains(*host) ? rails_.at(*host) : std::vector<PortRef>();
  std::vector<PortRef> own = present(adapter) ? present(adapter).ports() : std::vector<PortRef>();
  std::erase_if(own, [](PortRef port) { return !port.peer(); });
  return own;
}

std::vector<const Gap*> Facts::gaps(std::initializer_list<GapKind> kinds) const {
  std::vector<const Gap*> found;
  for (const Gap& gap : sweep.gaps) {
    if (!gap.elsewhere && std::count(kinds.begin(), kinds.end(), gap.kind) > 0) found.push_back(&gap);
  }
  return found;
}

Places Facts::place_of(const Gap& gap) const {
  if (const PortRef port = sweep.port_of(gap)) return cable_of(link_of(port));
  if (const NodeRef node = sweep.node_of(gap)) return {place(node)};
  return gap.name.empty() ? Places() : Places{place(gap)};
}

}  // namespace rdmakit
