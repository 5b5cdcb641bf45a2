#include "analysis/shape/memberships.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "analysis/consensus.hpp"
#include "analysis/share.hpp"
#include "base/hostlist.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"

namespace rdmakit {
namespace {

struct Member {
  PortRef port;
  const PartitionTable* table = nullptr;
  const std::set<PKey>* of_host = nullptr;  ///< The partitions that any adapter of its host is in.
};

bool is_clear(const Consensus<Membership>& peers) {
  constexpr size_t fewest_peers = 3;
  constexpr Share nearly_all{3, 4};
  return peers.agreeing() >= fewest_peers && nearly_all.is_reached(peers.agreeing(), peers.size());
}

/// The commonest table among those with this membership. A manager's host, say, has more rights than most.
const PartitionTable& usual_table(const std::vector<const Member*>& members, PKey partition,
                                  Membership usual) {
  std::map<std::vector<PKey>, std::vector<const PartitionTable*>> alike;
  for (const Member* member : members) {
    if (member->table->in(partition) == usual) alike[member->table->keys].push_back(member->table);
  }
  return *std::ranges::max_element(alike, {}, [](const auto& each) { return each.second.size(); })->second[0];
}

void compare_members(const std::vector<Member>& members, std::vector<OddMembership>& odd) {
  std::map<PKey, std::vector<const Member*>> by_partition;
  for (const Member& member : members) {
    for (const PKey partition : *member.of_host) by_partition[partition].push_back(&member);
  }
  for (const auto& [number, concerned] : by_partition) {
    const PKey partition = number;
    Consensus<Membership> peers;
    for (const Member* member : concerned) peers.add(member->table->in(partition));
    const PartitionTable& peer = usual_table(concerned, partition, peers.usual());
    const auto add = [&](const Member& member, const Consensus<Membership>& among) {
      const Membership own = member.table->in(partition);
      if (!is_clear(among) || own == among.usual() || among.usual() == Membership::none) return;
      const bool has_one_of_its_own = std::ranges::any_of(
          member.table->keys, [&](PKey key) { return peer.in(partition_of(key)) == Membership::none; });
      odd.push_back({member.port, partition, own, among.usual(), among.agreeing(),
                     member.of_host->contains(partition) || !has_one_of_its_own,
                     member.table->can_talk_to(peer)});
    };
    for (const Member* member : concerned) add(*member, peers);
    // Few partitions can have most of the hosts, so this is seldom reached.
    if (2 * concerned.size() <= members.size()) continue;
    for (size_t outside = concerned.size(); outside < members.size(); ++outside) peers.add(Membership::none);
    for (const Member& member : members) {
      if (!member.of_host->contains(partition)) add(member, peers);
    }
  }
}

}  // namespace

std::vector<OddMembership> find_odd_memberships(const Sweep& sweep) {
  std::map<std::pair<std::string, std::string>, std::set<PKey>> of_hosts;
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<Member>> alike;
  for (const auto& [id, table] : sweep.partitions) {
    const PortRef port(*sweep.topology, id);
    const auto host = certain_host_of(*port.node());
    if (!host) continue;
    std::set<PKey>& of_host = of_hosts[{port->subnet, *host}];
    for (const PKey key : table.keys) of_host.insert(partition_of(key));
    alike[{port->subnet, kind_of_name(*host), rail_name(port)}].push_back({port, &table, &of_host});
  }
  std::vector<OddMembership> odd;
  for (const auto& [kind, members] : alike) compare_members(members, odd);
  return odd;
}

}  // namespace rdmakit
