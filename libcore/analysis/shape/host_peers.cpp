#include "analysis/shape/host_peers.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "analysis/consensus.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/tiers.hpp"

namespace rdmakit {
namespace {

constexpr size_t fewest_peer_hosts = 3;

using HostEntry = std::pair<const std::string, std::vector<PortRef>>;
using RailNames = std::multiset<std::string>;

RailNames names_of_rails(const HostEntry& host) {
  RailNames names;
  for (const PortRef port : host.second) names.insert(rail_name(port));
  return names;
}

std::multiset<NodeRef> leaves_of(const HostEntry& host) {
  std::multiset<NodeRef> leaves;
  for (const PortRef port : host.second) leaves.insert(port.peer().node());
  return leaves;
}

size_t count_unknown_hosts_on(NodeRef leaf) {
  return static_cast<size_t>(std::ranges::count_if(leaf.ports(), [](PortRef port) {
    return leads_to_a_host(port) && !certain_host_of(*port.peer().node());
  }));
}

bool has_silent_neighbour(NodeRef leaf) {
  return std::ranges::any_of(
      leaf.ports(), [](PortRef port) { return !port.peer() && port->number != 0 && port->link_is_up(); });
}

/// A whole host without a name shows on each of its leaves alike.
bool may_hide_an_adapter(const HostEntry& host, const HostEntry& peer) {
  const std::multiset<NodeRef> own = leaves_of(host);
  std::vector<NodeRef> due;
  std::ranges::set_difference(leaves_of(peer), own, std::back_inserter(due));
  return std::ranges::any_of(due, [&](NodeRef leaf) {
    if (has_silent_neighbour(leaf)) return true;
    const size_t unknown = count_unknown_hosts_on(leaf);
    return unknown > 0 && std::ranges::any_of(own, [&](NodeRef other) {
             return other == leaf || count_unknown_hosts_on(other) < unknown;
           });
  });
}

class PeerGroup {
 public:
  void add(const HostEntry& host) {
    hosts_.push_back(&host);
    links_.add(host.second.size());
  }
  size_t size() const { return hosts_.size(); }
  std::optional<ShortHost> compare(const HostEntry& host);

 private:
  /// The hosts with one number of links.
  struct Peers {
    std::vector<RailNames> namings;  ///< The commonest first.
    std::map<NodeRef, const HostEntry*> by_leaf;
  };
  const Peers& peers_with(size_t links);

  std::vector<const HostEntry*> hosts_;
  Consensus<size_t> links_;
  std::map<size_t, Peers> peers_;
};

const PeerGroup::Peers& PeerGroup::peers_with(size_t links) {
  const auto [entry, is_new] = peers_.try_emplace(links);
  Peers& peers = entry->second;
  if (!is_new) return peers;
  Consensus<RailNames> namings;
  for (const HostEntry* host : hosts_) {
    if (host->second.size() != links) continue;
    namings.add(names_of_rails(*host));
    for (const NodeRef leaf : leaves_of(*host)) peers.by_leaf.emplace(leaf, host);
  }
  for (const auto& [naming, count] : namings.counts()) peers.namings.push_back(naming);
  std::ranges::stable_sort(peers.namings, std::greater(),
                           [&](const RailNames& each) { return namings.count_of(each); });
  // More than a few ways of naming are no pattern.
  constexpr size_t most_namings = 8;
  peers.namings.resize(std::min(peers.namings.size(), most_namings));
  return peers;
}

std::optional<ShortHost> PeerGroup::compare(const HostEntry& host) {
  std::pair<size_t, size_t> fuller;
  for (const auto& [links, hosts] : links_.counts()) {
    if (links > host.second.size()) fuller = std::max(fuller, {hosts, links});
  }
  const size_t alike = links_.count_of(host.second.size());
  // Servers are built with 1, 2, 4 or 8 rails. So seven beside eight are short, however many hosts have
  // seven.
  const bool is_odd = std::has_single_bit(fuller.second) && !std::has_single_bit(host.second.size());
  if (fuller.first < std::max(fewest_peer_hosts, is_odd ? 0 : alike)) return std::nullopt;
  ShortHost found{host.first, host.second, fuller.second, fuller.first, alike};
  std::ranges::sort(found.rails, natural_less, rail_name);
  const Peers& peers = peers_with(found.usual);
  const RailNames own = names_of_rails(host);
  const auto naming = std::ranges::find_if(
      peers.namings, [&](const RailNames& each) { return std::ranges::includes(each, own); });
  if (naming != peers.namings.end())
    std::ranges::set_difference(*naming, own, std::back_inserter(found.lacking));
  std::ranges::sort(found.lacking, natural_less);
  for (const NodeRef leaf : leaves_of(host)) {
    if (!peers.by_leaf.contains(leaf)) continue;
    found.has_peer_beside_it = true;
    found.may_be_unnamed = may_hide_an_adapter(host, *peers.by_leaf.at(leaf));
    break;
  }
  return found;
}

uint16_t model_of_adapters(const HostEntry& host) {
  Consensus<uint16_t> models;
  for (const PortRef port : host.second) models.add(port.node()->device_id.value_or(0));
  return models.usual();
}

}  // namespace

std::vector<ShortHost> find_short_hosts(const Facts& facts) {
  const auto& hosts = facts.rails_by_host();
  const auto differs = [&](const HostEntry& host) {
    return host.second.size() != hosts.begin()->second.size();
  };
  if (std::ranges::none_of(hosts, differs)) return {};
  std::map<std::pair<uint16_t, std::string>, PeerGroup> by_kind;
  std::map<uint16_t, PeerGroup> by_model;
  for (const HostEntry& host : hosts) {
    by_kind[{model_of_adapters(host), kind_of_name(host.first)}].add(host);
    by_model[model_of_adapters(host)].add(host);
  }
  std::vector<ShortHost> all;
  for (const HostEntry& host : hosts) {
    PeerGroup& kind = by_kind.at({model_of_adapters(host), kind_of_name(host.first)});
    const bool has_a_kind = kind.size() > fewest_peer_hosts;
    auto found = (has_a_kind ? kind : by_model.at(model_of_adapters(host))).compare(host);
    if (found && (has_a_kind || (found->has_most_of_them() && !found->lacking.empty() &&
                                 !std::has_single_bit(host.second.size()))))
      all.push_back(std::move(*found));
  }
  return all;
}

}  // namespace rdmakit
