// Hosts with fewer links than their peers have, or than the operator expects.
#include "analysis/shape/host_peers.hpp"
#include "analysis/share.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "check/group.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"
#include "rules/fabric/families.hpp"

namespace rdmakit {
namespace {

/// "gpu[10-13] have", or for one host "It has".
std::string hosts_with_verb(const Finding& finding, std::string_view of_one, std::string_view of_many) {
  constexpr size_t one_line = 70;
  return finding.is_group ? fmt::format("{} {}", short_hostlist(finding.hosts(), one_line), of_many)
                          : fmt::format("It {}", of_one);
}

Sentences word_missing_rail(const Finding& finding) {
  const auto& host = finding.detail_as<ShortHost>();
  const std::string peers =
      fmt::format("{} like {}", counted(host.peers, "host"), finding.is_group ? "them" : "it");
  std::string evidence =
      host.lacking.empty() ? fmt::format("{} {}, where {} have {}.", hosts_with_verb(finding, "has", "have"),
                                         counted(host.rails.size(), "link"), peers, host.usual)
                           : fmt::format("{} {}, which {} have.", hosts_with_verb(finding, "lacks", "lack"),
                                         join(host.lacking, ", "), peers);
  if (host.may_be_unnamed)
    return {evidence + " It may be an adapter that is silent or has no name.",
            "Have each host name its adapters, as rdma-ndd does."};
  const bool suggests_a_switch = finding.is_group && !host.has_peer_beside_it;
  if (finding.is_harmless())
    return {evidence, suggests_a_switch ? "Nothing, if they were built so. If not, a switch is missing."
                                        : "Nothing, if that is how it was built."};
  if (!suggests_a_switch) return {evidence};
  return {evidence + " No host on their switches has more, so a switch is probably missing.",
          "Find the switch that the missing links lead to, and check its power and its uplinks."};
}

std::optional<Group> by_missing_rail(const Finding& finding) {
  const auto& host = finding.detail_as<ShortHost>();
  return Group{fmt::format("{} {} {} {} {} {}", join(host.lacking, " "), host.rails.size(), host.usual,
                           host.has_peer_beside_it, host.may_be_unnamed, to_string(finding.severity))};
}

constexpr Rule missing_rail_rule{
    .name = "missing_rail",
    .kind = FindingKind::missing,
    .fires =
        "A host has fewer links than at least three hosts with the same model of adapter and the same name "
        "but for its digits. Those must be at least as many as the hosts like it, unless they have 4, 8 or "
        "16 links and it has no such number. It is a warning if it has more than half of their links. With "
        "fewer, it is a warning only if four in five have them all, and it has half or shares a switch with "
        "one of those. Hosts that lack the same adapters are one finding. Hosts that --expect lists are not "
        "compared, nor any with --expect-ports.",
    .method =
        "A host whose name is like no other's is compared with all hosts of its model, but only if it has "
        "more than half of their adapters, and not 2, 4 or 8. If no host beside those that lack a rail has "
        "it, the finding suggests a missing switch.\n"
        "A link that a history has seen go is a lost cable instead. Once that fault is closed, the host is "
        "left alone for the 90 days for which its adapter is remembered.",
    .matters =
        "A job that uses every rail fails on this host, or runs at the pace of the rails that are left.",
    .advice =
        "Run 'rdmastat check' on the host, and check that adapter's cable. If the host is meant to have "
        "fewer, save the cabling and give it to --expect.",
    .word = word_missing_rail,
    .groups = {by_missing_rail},
    .patience = once_booted,
};

Sentences word_few_links(const Finding& finding) {
  const Measurement& ports = finding.measured("ports");
  return {fmt::format("{} {}, and {} are expected.", hosts_with_verb(finding, "has", "have"),
                      counted(ports.count(), "active link"), ports.limit.text())};
}

constexpr Rule too_few_links_rule{
    .name = "too_few_links",
    .kind = FindingKind::missing,
    .fires = "With --expect-ports: a host has fewer active links on this fabric.",
    .matters = "A job that uses every rail fails on this host.",
    .advice = "Run 'rdmastat check' on the host, and check the cables of the adapters that have no link.",
    .word = word_few_links,
    .groups = {[](const Finding& finding) {
      return std::optional(Group{finding.measured("ports").value.text()});
    }},
    .patience = once_booted,
};

/// The fabric knows a host only by its adapters, so the first stands for it.
Place place_of_host(const Facts& facts, const std::vector<PortRef>& rails) {
  Place::Names names =
      facts.place(std::ranges::min(rails, [](PortRef a, PortRef b) { return listed_before(a, b); }).node())
          .names();
  names.title = names.host;
  return Place(std::move(names));
}

/// The links that each host has in the cabling that it is compared with. A state also has those that it once
/// had.
std::map<std::string, std::set<std::string>> links_due_by_host(const Facts& facts) {
  std::map<std::string, std::set<std::string>> due;
  const Sweep* cabling = facts.evidence.expected_cabling();
  for (const PortRef port : cabling != nullptr ? cabling->topology->ports() : std::vector<PortRef>()) {
    if (const auto host = port.peer() || port->link_is_up() ? host_of(*port.node()) : std::nullopt)
      due[*host].insert(rail_name(port));
  }
  return due;
}

bool is_surely_short(const ShortHost& host) {
  constexpr Share nearly_all{4, 5};
  if (host.may_be_unnamed) return false;
  return host.has_most_of_them() || (nearly_all.is_reached(host.peers, host.peers + host.alike) &&
                                     (host.has_peer_beside_it || 2 * host.rails.size() == host.usual));
}

Findings compare_with_peers(const Facts& facts) {
  std::vector<ShortHost> hosts = find_short_hosts(facts);
  if (hosts.empty()) return {};
  const auto due = links_due_by_host(facts);
  Findings findings;
  for (ShortHost& host : hosts) {
    // A lost cable has a finding of its own or was retired, and the operator's cabling says what is meant.
    const auto listed = due.find(host.name);
    const bool is_told_otherwise = listed != due.end() && (facts.evidence.expected != nullptr ||
                                                           listed->second.size() > host.rails.size());
    if (is_told_otherwise || !facts.sweep.selected.contains_any(host.rails)) continue;
    Finding& finding = findings.emplace_back(finding_at(
        missing_rail_rule, is_surely_short(host) ? Severity::warning : Severity::info,
        place_of_host(facts, host.rails), {{"ports", host.rails.size(), host.usual}, {"peers", host.peers}}));
    if (!host.lacking.empty()) finding.measure(finding.ends[0], "lacks", join(host.lacking, " "));
    finding.detail = std::move(host);
  }
  return findings;
}

Findings compare_with_demand(const Facts& facts, unsigned due) {
  Findings findings;
  for (const auto& [host, rails] : facts.rails_by_host()) {
    const auto active = static_cast<size_t>(
        std::ranges::count_if(rails, [](PortRef port) { return port->may_carry_traffic(); }));
    if (active < due && facts.sweep.selected.contains_any(rails))
      findings.push_back(finding_at(too_few_links_rule, Severity::warning, place_of_host(facts, rails),
                                    {{"ports", active, due}}));
  }
  return findings;
}

Findings find_hosts_short_of_links(const Facts& facts) {
  if (!facts.sweep.whole || facts.sweep.has_gap(GapKind::subnet_unread)) return {};
  const auto due = facts.evidence.each_host.ports;
  return due ? compare_with_demand(facts, *due) : compare_with_peers(facts);
}

}  // namespace

const FabricFamily short_hosts_family{{&missing_rail_rule, &too_few_links_rule}, find_hosts_short_of_links};

}  // namespace rdmakit
