#include "model/fabric/tiers.hpp"

#include <algorithm>

#include <set>

#include "base/disjoint_sets.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {
namespace {

struct SwitchView {
  std::vector<NodeRef> neighbours;  ///< Each switch once, in order.
  size_t hosts = 0;
  size_t cables = 0;
  unsigned distance = 0;  ///< From the leaves, which have 1.
  bool is_lower_than_it_looks = false;
  bool is_spine_blade = false;
};
using SwitchViews = std::vector<SwitchView>;

void sort_and_merge(std::vector<NodeRef>& nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

SwitchView view_of(NodeRef node) {
  SwitchView view;
  if (const auto chip = director_chip_of(*node)) view.is_spine_blade = !chip->is_leaf_blade;
  for (const PortRef port : node.ports()) {
    if (!port.peer()) continue;
    ++view.cables;
    if (leads_to_a_host(port)) ++view.hosts;
    if (const NodeRef far = port.peer().node(); far->is_switch() && far != node)
      view.neighbours.push_back(far);
  }
  sort_and_merge(view.neighbours);
  return view;
}

bool has_few_hosts(const SwitchView& view) {
  return 3 * view.hosts <= view.cables;
}

size_t hosts_on(const std::vector<NodeRef>& switches, const SwitchViews& views) {
  size_t hosts = 0;
  for (const NodeRef node : switches) hosts += views[index_of(node.id())].hosts;
  return hosts;
}

/// A spine may have hosts too, such as the subnet manager's. In a tree, the switches two cables away are on a
/// switch's own side, and its neighbours on the other. The side with most of the hosts is the leaves'.
bool is_above_its_neighbours(const SwitchView& view, const SwitchViews& views) {
  const auto has_hosts = [&](NodeRef far) { return views[index_of(far.id())].hosts > 0; };
  if (std::ranges::count_if(view.neighbours, has_hosts) < 2) return false;
  std::vector<NodeRef> own_side;
  for (const NodeRef far : view.neighbours)
    std::ranges::copy(views[index_of(far.id())].neighbours, std::back_inserter(own_side));
  sort_and_merge(own_side);
  const size_t here = hosts_on(own_side, views);
  const size_t beyond = hosts_on(view.neighbours, views);
  constexpr size_t far_more = 3;
  return beyond >= far_more * here || (beyond > here && has_few_hosts(view));
}

/// A core is on the leaves' side. If it has a few hosts, it differs from a leaf in that it joins pods.
void remove_cores(std::vector<NodeRef>& leaves, const SwitchViews& views) {
  DisjointSets pods(views.size());
  std::vector<bool> is_above_a_leaf(views.size());
  for (const NodeRef leaf : leaves) {
    if (has_few_hosts(views[index_of(leaf.id())])) continue;
    for (const NodeRef far : views[index_of(leaf.id())].neighbours) {
      pods.join(index_of(leaf.id()), index_of(far.id()));
      is_above_a_leaf[index_of(far.id())] = true;
    }
  }
  std::erase_if(leaves, [&](NodeRef node) {
    std::set<size_t> joined;
    for (const NodeRef far : views[index_of(node.id())].neighbours) {
      if (is_above_a_leaf[index_of(far.id())]) joined.insert(pods.leader_of(index_of(far.id())));
    }
    return joined.size() > 1;
  });
}

/// A leaf whose hosts are all off is as far from the hosts as a core switch is. But some switch two tiers
/// down has all of its neighbours too, while a core joins switches that nothing else does.
bool has_lower_switch_with_same_neighbours(const SwitchView& view, const std::vector<NodeRef>& nearer,
                                           const SwitchViews& views) {
  // While only one pod has hosts, a core joins nothing else either. But it leads on to the other pods.
  const bool leads_on = view.distance == 3 && view.neighbours.size() > nearer.size();
  if (view.is_spine_blade || leads_on) return false;
  return std::ranges::any_of(views[index_of(nearer[0].id())].neighbours, [&](NodeRef other) {
    const SwitchView& lower = views[index_of(other.id())];
    return lower.distance + 2 == view.distance && std::ranges::includes(lower.neighbours, nearer);
  });
}

}  // namespace

bool leads_to_a_host(PortRef port) {
  return port.peer() && !port.peer().node()->is_switch() && !is_built_in(*port.peer().node());
}

Tiers::Tiers(const Topology& topology) : by_node_(topology.node_count()), switches_(topology.nodes()) {
  std::erase_if(switches_, [](NodeRef node) { return !node->is_switch(); });
  SwitchViews views(topology.node_count());
  const auto view = [&](NodeRef node) -> SwitchView& { return views[index_of(node.id())]; };
  for (const NodeRef node : switches_) view(node) = view_of(node);
  std::vector<NodeRef> reached;
  std::ranges::copy_if(switches_, std::back_inserter(reached), [&](NodeRef node) {
    return view(node).hosts > 0 && !is_above_its_neighbours(view(node), views);
  });
  remove_cores(reached, views);
  for (const NodeRef leaf : reached) view(leaf).distance = 1;
  for (size_t next = 0; next < reached.size();) {
    const NodeRef node = reached[next++];
    SwitchView& own = view(node);
    std::vector<NodeRef> nearer;
    for (const NodeRef far : own.neighbours) {
      if (view(far).distance == 0) view(reached.emplace_back(far)).distance = own.distance + 1;
      if (view(far).distance < own.distance) nearer.push_back(far);
    }
    unsigned& tier = by_node_[index_of(node.id())];
    tier = 1;
    if (nearer.empty()) continue;
    own.is_lower_than_it_looks =
        std::ranges::all_of(nearer, [&](NodeRef far) { return view(far).is_lower_than_it_looks; }) ||
        (own.distance > 2 && has_lower_switch_with_same_neighbours(own, nearer, views));
    tier = own.is_lower_than_it_looks ? std::max(of(nearer[0]), 2U) - 1 : of(nearer[0]) + 1;
  }
  for (const NodeRef node : switches_) by_node_[index_of(node.id())] = std::max(of(node), 1U);
  sort_as_listed(switches_);
  std::ranges::stable_sort(switches_, {}, [&](NodeRef node) { return of(node); });
}

Tiers::Cables Tiers::cables_of(NodeRef node) const {
  Cables cables;
  for (const PortRef port : node.ports()) {
    if (!port.peer() || !(port.peer().node()->is_switch() || leads_to_a_host(port))) continue;
    const unsigned far = of(port.peer().node());
    (far < of(node) ? cables.down : far > of(node) ? cables.up : cables.across).push_back(port);
  }
  return cables;
}

}  // namespace rdmakit
