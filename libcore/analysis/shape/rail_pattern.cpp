#include "analysis/shape/rail_pattern.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/share.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

// Of the count of the leaf's commonest name.
constexpr Share usual_on_leaf{1, 2};
constexpr Share rare_on_leaf{1, 3};

}  // namespace

std::string rail_name(PortRef port) {
  const std::string device(NodeName(port.node()->name).device);
  return port->number > 1 ? fmt::format("{}/{}", device, port->number) : device;
}

bool LeafPattern::is_usual(const std::string& name) const {
  return usual_on_leaf.is_exceeded(adapters.count_of(name), adapters.agreeing());
}

bool LeafPattern::is_rare(const std::string& name) const {
  return !rare_on_leaf.is_exceeded(adapters.count_of(name), adapters.agreeing());
}

bool LeafPattern::is_orderly(size_t rails) const {
  constexpr Share in_order{2, 3};
  size_t usual = 0;
  size_t usual_names = 0;
  for (const auto& [name, count] : adapters.counts()) {
    if (!is_usual(name)) continue;
    usual += count;
    ++usual_names;
  }
  return in_order.is_reached(usual, adapters.size()) && usual_names < rails;
}

std::vector<NodeRef> LeafPattern::fellow_leaves() const {
  std::vector<NodeRef> fellows;
  for (const auto& [other, count] : shared_hosts) {
    if (usual_on_leaf.is_exceeded(count, adapters.agreeing())) fellows.push_back(other);
  }
  return fellows;
}

RailPattern::RailPattern(const Facts& facts) {
  for (const auto& [name, ports] : facts.rails_by_host()) {
    if (ports.size() < 2) continue;
    HostRails& host = hosts_.emplace_back();
    for (const PortRef port : ports) host.push_back({port, port.peer().node(), rail_name(port)});
    std::ranges::sort(host, natural_less, &Rail::name);
  }
  for (const HostRails& host : hosts_) {
    std::set<NodeRef> leaves;
    for (const Rail& rail : host) {
      leaves_[rail.leaf].adapters.add(rail.name);
      leaves_[rail.leaf].hosts.insert(&host);
      leaves.insert(rail.leaf);
    }
    // No host has so many, and the pairs of them would be many more.
    constexpr size_t most_rails = 64;
    if (leaves.size() > most_rails) continue;
    for (const NodeRef leaf : leaves) {
      auto& shared = leaves_[leaf].shared_hosts;
      for (const NodeRef other : leaves) shared[other] += other != leaf ? 1U : 0U;
    }
  }
}

NodeRef RailPattern::leaf_for(const std::string& name, NodeRef leaf) const {
  std::pair<size_t, NodeRef> best;
  for (const NodeRef other : of(leaf).fellow_leaves()) {
    if (of(other).is_usual(name)) best = std::max(best, {of(leaf).shared_hosts.at(other), other});
  }
  return best.second;
}

Consensus<bool> RailPattern::cabled_like(const HostRails& model, const HostRails& itself,
                                         NodeRef leaf) const {
  std::map<std::string_view, NodeRef> leaf_by_name;
  std::set<NodeRef> leaves;
  for (const Rail& rail : model) {
    leaf_by_name.emplace(rail.name, rail.leaf);
    leaves.insert(rail.leaf);
  }
  const auto is_comparable = [&](const Rail& rail) {
    return !leaves.contains(rail.leaf) || leaf_by_name.contains(rail.name);
  };
  const auto is_alike = [&](const Rail& rail) {
    return !leaves.contains(rail.leaf) || leaf_by_name.at(rail.name) == rail.leaf;
  };
  Consensus<bool> alike;
  for (const HostRails* other : of(leaf).hosts) {
    if (other != &itself && std::ranges::all_of(*other, is_comparable))
      alike.add(std::ranges::all_of(*other, is_alike));
  }
  return alike;
}

}  // namespace rdmakit
