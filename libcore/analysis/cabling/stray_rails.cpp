#include "analysis/cabling/stray_rails.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/share.hpp"

namespace rdmakit {
namespace {

constexpr size_t fewest_hosts_for_a_rail = 4;

/// The host has the adapter that belongs there too, so numbering does not explain it. One that has fewer
/// adapters than its neighbours may be a server that was never meant to follow the rails.
bool is_doubled(const RailPattern& pattern, const HostRails& host, const Rail& stray) {
  const LeafPattern& here = pattern.of(stray.leaf);
  return host.size() > here.fellow_leaves().size() && std::ranges::any_of(host, [&](const Rail& other) {
           return other.leaf == stray.leaf && here.is_usual(other.name);
         });
}

/// Where hosts number their adapters at random, one name can still be common on a leaf by chance. Only hosts
/// that agree on every rail show that the site has rails at all.
bool has_rails_around(const RailPattern& pattern, const HostRails& host, const HostRails& mended, Leaf leaf) {
  constexpr Share most{2, 3};
  const Consensus<bool> alike = pattern.cabled_like(mended, host, leaf);
  return alike.count_of(true) >= fewest_hosts_for_a_rail &&
         most.is_reached(alike.count_of(true), alike.size());
}

StrayRails strays_by_order(const RailPattern& pattern, const HostRails& host) {
  constexpr Share clearly_rare{1, 4};
  StrayRails found;
  HostRails mended = host;
  std::multiset<Leaf> taken;
  std::multiset<Leaf> due;
  bool all_are_clear = true;
  bool all_are_doubled = true;
  for (Rail& rail : mended) {
    const LeafPattern& here = pattern.of(rail.leaf);
    if (!here.is_rare(rail.name)) continue;
    const auto leaf = pattern.leaf_for(rail.name, rail.leaf);
    // A name that no rail has shows that this host counts its adapters in another way.
    if (!leaf) return {};
    found.strays.push_back({rail.cable, *leaf, pattern.of(*leaf).adapters.count_of(rail.name)});
    all_are_clear = all_are_clear &&
                    !clearly_rare.is_exceeded(here.adapters.count_of(rail.name), here.adapters.agreeing());
    all_are_doubled = all_are_doubled && is_doubled(pattern, host, rail);
    taken.insert(std::exchange(rail.leaf, *leaf));
    due.insert(*leaf);
  }
  const auto is_on_orderly_leaf = [&](const Rail& rail) {
    return pattern.of(rail.leaf).is_orderly(host.size());
  };
  if (found.strays.empty() || !std::ranges::all_of(host, is_on_orderly_leaf)) return {};
  const bool have_traded = taken == due;
  found.is_unmistakable = all_are_clear && (have_traded || all_are_doubled) &&
                          has_rails_around(pattern, host, mended, found.strays[0].due_leaf);
  found.are_swapped = have_traded && found.strays.size() == 2;
  return found;
}

/// An adapter on a leaf of its rail that serves other hosts than the leaves of its siblings do.
StrayRails stray_by_leaves(const RailPattern& pattern, const HostRails& host) {
  constexpr size_t fewest_rails = 3;
  const auto is_apart = [&](const Rail& rail) {
    const LeafPattern& here = pattern.of(rail.leaf);
    return here.adapters.agreeing() >= fewest_hosts_for_a_rail &&
           std::ranges::all_of(host, [&](const Rail& other) {
             return &other == &rail || (other.leaf != rail.leaf && here.shared_hosts.contains(other.leaf) &&
                                        here.shared_hosts.at(other.leaf) == 1);
           });
  };
  if (host.size() < fewest_rails || std::ranges::count_if(host, is_apart) != 1) return {};
  const Rail& stray = *std::ranges::find_if(host, is_apart);
  const auto leaf = pattern.leaf_for(stray.name, host[&stray == host.data() ? 1 : 0].leaf);
  if (!leaf) return {};
  return {.strays = {{stray.cable, *leaf, pattern.of(*leaf).adapters.count_of(stray.name)}},
          .is_on_right_rail = true};
}

}  // namespace

std::vector<StrayRails> find_stray_rails(std::vector<HostRails> hosts) {
  const RailPattern pattern(std::move(hosts));
  std::vector<StrayRails> all;
  for (const HostRails& host : pattern.hosts()) {
    StrayRails found = strays_by_order(pattern, host);
    if (found.strays.empty()) found = stray_by_leaves(pattern, host);
    if (!found.strays.empty()) all.push_back(std::move(found));
  }
  return all;
}

}  // namespace rdmakit
