// Partitions that keep hosts apart which should talk.

#include <map>
#include <set>

#include "analysis/shape/job_subnets.hpp"
#include "analysis/shape/memberships.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "check/group.hpp"
#include "model/fabric/hosts.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/sentences.hpp"

namespace rdmakit {
namespace {

std::string partition_text(PKey key) {
  return fmt::format("{:#06x}", partition_of(key));
}

std::string_view membership_text(Membership membership) {
  constexpr std::array<std::string_view, 3> words{"no", "limited", "full"};
  return words[static_cast<size_t>(membership)];
}

Sentences word_membership(const Finding& finding) {
  const auto& odd = finding.detail_as<OddMembership>();
  const std::string who =
      finding.is_group
          ? fmt::format("{} ({}) have", counted(finding.member_count(), "adapter"), some_members(finding))
          : "The adapter has";
  return {
      fmt::format("{} {} membership of the partition {}, where {} of the same kind have {} membership.{}",
                  who, membership_text(odd.own), partition_text(odd.partition), counted(odd.peers, "adapter"),
                  membership_text(odd.usual), odd.can_talk ? "" : " No other partition lets them talk."),
      finding.is_harmless() ? "Nothing, if that is meant." : ""};
}

std::optional<Group> by_membership(const Finding& finding) {
  constexpr size_t fewest = 4;
  const auto& odd = finding.detail_as<OddMembership>();
  return Group{fmt::format("{} {} {} {} {}", odd.port->subnet, odd.partition, membership_text(odd.own),
                           odd.can_talk, to_string(finding.severity)),
               fewest};
}

constexpr Rule partition_differs_rule{
    .name = "partition_differs",
    .kind = FindingKind::config,
    .fires =
        "An adapter is not in a partition that three in four of its peers are in, or is only a limited "
        "member "
        "where they are full ones. Its peers are the adapters of that name in hosts that are named alike. It "
        "is "
        "info if the adapter has more rights than they have, or is in another partition instead, as another "
        "tenant's is.",
    .method =
        "Most fabrics have no partitions, so a run first asks 32 adapters, and as many of those that you "
        "selected. If all are full members of only the default partition, it stops there. Otherwise it reads "
        "every adapter and its switch port, which takes two more queries for each. record takes another "
        "sample each time, so it finds a lone odd adapter within one run for each 32 adapters.",
    .matters =
        "Ports talk only within a partition, and two limited members not at all. A replaced adapter has a "
        "new "
        "GUID, which the list of members may lack.",
    .advice = "Add the port's GUID to that partition in the subnet manager's partitions.conf, or in UFM.",
    .word = word_membership,
    .groups = {by_membership},
    .stands_alone = true,
    .drains = [](const Finding& finding) { return finding.measured("can_talk").value == Value(false); },
    .needs = Needs::partitions,
    .patience = once_settled,
};

Sentences word_dropped_keys(const Finding& finding) {
  if (finding.is_group)
    return {fmt::format("{} would drop packets of their hosts' partitions: {}.",
                        counted(finding.member_count(), "switch port"), some_members(finding))};
  return {fmt::format("The switch's port enforces its partitions, and does not have {} as the adapter does.",
                      finding.measured("partition").value.text())};
}

constexpr Rule partition_dropped_rule{
    .name = "partition_dropped",
    .kind = FindingKind::config,
    .fires =
        "A switch's port enforces partitions, and its table lacks one that its adapter is in, or has it only "
        "as a limited member.",
    .matters = "The switch drops that partition's packets to and from the adapter.",
    .advice = "Look in the subnet manager's log for this port. Its table may be full, or was never written.",
    .word = word_dropped_keys,
    .groups = {as_flood},
    .stands_alone = true,
    .needs = Needs::partitions,
    .patience = once_settled,
};

struct SplitJob {
  std::vector<std::string> apart;
  std::vector<std::string> others;  ///< Empty if those hosts cannot even talk among themselves.
};

Sentences word_split_job(const Finding& finding) {
  const auto& [apart, others] = finding.detail_as<SplitJob>();
  return {fmt::format("{} cannot talk to {}: they share no partition in which one is a full member.",
                      short_hostlist(apart), others.empty() ? "each other" : short_hostlist(others))};
}

constexpr Rule partition_split_rule{
    .name = "partition_split",
    .kind = FindingKind::config,
    .fires =
        "With --paths: two of the job's hosts share no partition, or are limited members of all that they "
        "share. A storage fabric is not looked at. It is critical.",
    .matters = "Their connections time out, as if a cable were missing.",
    .advice = "Give the job hosts of one partition, or add these to it in the subnet manager.",
    .word = word_split_job,
    .stands_alone = true,
    .drains = never,
    .closing = Closing::not_kept,
};

bool runs_a_manager(const Sweep& sweep, PortRef port) {
  return port->announces_manager ||
         (sweep.managers && std::ranges::count(*sweep.managers, port.node()->guid, &SubnetManager::guid) > 0);
}

void add_odd_members(const Facts& facts, Findings& findings) {
  std::vector<OddMembership> all = find_odd_memberships(facts.sweep);
  const auto is_serious = [](const OddMembership& odd) { return odd.own < odd.usual && odd.is_left_out; };
  std::ranges::stable_sort(all, std::greater(), is_serious);
  std::set<PortRef> told;
  for (const OddMembership& odd : all) {
    // A subnet manager must be a full member of the default partition.
    if (odd.own > odd.usual && runs_a_manager(facts.sweep, odd.port)) continue;
    if (!facts.sweep.selected.contains(odd.port) || !told.insert(odd.port).second) continue;
    findings.push_back(finding_at(partition_differs_rule,
                                  is_serious(odd) ? Severity::warning : Severity::info, facts.place(odd.port),
                                  {{"partition", partition_text(odd.partition)},
                                   {"membership", membership_text(odd.own), membership_text(odd.usual)},
                                   {"peers", odd.peers},
                                   {"can_talk", odd.can_talk}}));
    findings.back().detail = odd;
  }
}

void add_dropped_keys(const Facts& facts, Findings& findings) {
  const auto& tables = facts.sweep.partitions;
  for (const Link& link : facts.links) {
    const auto own = tables.find(link.near.id());
    const auto adapters = link.far ? tables.find(link.far.id()) : tables.end();
    if (own == tables.end() || adapters == tables.end() || !own->second.is_enforced ||
        !link.near.node()->is_switch())
      continue;
    std::vector<std::string> keys;
    for (const PKey key : own->second.lacks_of(adapters->second)) keys.push_back(partition_text(key));
    if (!keys.empty())
      findings.emplace_back(partition_dropped_rule, Severity::warning, facts.ends_of(link))
          .measure(facts.place(link.near), "partition", join(keys, ", "));
  }
}

/// The hosts whose adapters have the same keys between them.
using HostsByKeys = std::map<std::vector<PKey>, std::vector<std::string>>;

/// The smallest group that is cut off from some hosts.
std::optional<SplitJob> split_among(const HostsByKeys& groups) {
  std::optional<SplitJob> split;
  for (const auto& [keys, hosts] : groups) {
    SplitJob own{hosts};
    for (const auto& [other_keys, others] : groups) {
      if (other_keys != keys && !PartitionTable{keys}.can_talk_to({other_keys}))
        std::ranges::copy(others, std::back_inserter(own.others));
    }
    const bool is_cut_off =
        !own.others.empty() || (hosts.size() > 1 && !PartitionTable{keys}.can_talk_to({keys}));
    if (is_cut_off && (!split || hosts.size() < split->apart.size())) split = std::move(own);
  }
  return split;
}

void add_split_job(const Facts& facts, const std::string& subnet, Findings& findings) {
  std::map<std::string, std::pair<PortRef, PartitionTable>> hosts;
  for (const Endpoint& adapter : facts.sweep.job) {
    const auto table = facts.sweep.partitions.find(adapter.port.id());
    const auto host = certain_host_of(*adapter.port.node());
    if (adapter.port->subnet != subnet || table == facts.sweep.partitions.end() || !host) continue;
    PartitionTable& all = hosts.try_emplace(*host, adapter.port, PartitionTable()).first->second.second;
    for (const PKey key : table->second.keys) all.add(key);
  }
  HostsByKeys groups;
  for (const auto& [host, known] : hosts) groups[known.second.keys].push_back(host);
  auto split = split_among(groups);
  if (!split) return;
  Finding& finding = findings.emplace_back(partition_split_rule, Severity::critical);
  for (const std::string& host : split->apart) finding.members.push_back({facts.place(hosts.at(host).first)});
  finding.measure({}, "hosts", split->apart.size());
  finding.detail = std::move(*split);
}

Findings find_partition_faults(const Facts& facts) {
  Findings findings;
  if (!facts.sweep.is_partitioned()) return findings;
  add_odd_members(facts, findings);
  add_dropped_keys(facts, findings);
  if (facts.sweep.job.empty()) return findings;
  for (const std::string& subnet : job_subnets(*facts.sweep.topology)) add_split_job(facts, subnet, findings);
  return findings;
}

}  // namespace

const FabricFamily partitions_family{
    {&partition_differs_rule, &partition_dropped_rule, &partition_split_rule}, find_partition_faults};

}  // namespace rdmakit
