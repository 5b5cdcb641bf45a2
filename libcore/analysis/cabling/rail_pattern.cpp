#include "analysis/cabling/rail_pattern.hpp"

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

std::vector<Leaf> LeafPattern::fellow_leaves() const {
  std::vector<Leaf> fellows;
  for (const auto& [other, count] : shared_hosts) {
    if (usual_on_leaf.is_exceeded(count, adapters.agreeing())) fellows.push_back(other);
  }
  return fellows;
}

RailPattern::RailPattern(std::vector<HostRails> hosts) : hosts_(std::move(hosts)) {
  std::erase_if(hosts_, [](const HostRails& host) { return host.size() < 2; });
  for (HostRails& host : hosts_) {
    std::ranges::sort(host, natural_less, &Rail::name);
    std::set<Leaf> leaves;
    for (const Rail& rail : host) {
      leaves_[rail.leaf].adapters.add(rail.name);
      leaves_[rail.leaf].hosts.insert(&host);
      leaves.insert(rail.leaf);
    }
    if (leaves.size() > most_rails) continue;
    for (const Leaf leaf : leaves) {
      auto& shared = leaves_[leaf].shared_hosts;
      for (const Leaf other : leaves) shared[other] += other != leaf ? 1U : 0U;
    }
  }
}

std::optional<Leaf> RailPattern::leaf_for(const std::string& name, Leaf leaf) const {
  std::pair<size_t, std::optional<Leaf>> best;
  for (const Leaf other : of(leaf).fellow_leaves()) {
    if (of(other).is_usual(name)) best = std::max(best, {of(leaf).shared_hosts.at(other), other});
  }
  return best.second;
}

Consensus<bool> RailPattern::cabled_like(const HostRails& model, const HostRails& itself, Leaf leaf) const {
  std::map<std::string_view, Leaf> leaf_by_name;
  std::set<Leaf> leaves;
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
