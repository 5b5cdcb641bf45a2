// Addresses that two hosts have, and rails in the wrong subnet.
#include <algorithm>
#include <unordered_map>

#include "analysis/fleet/odd_subnets.hpp"
#include "check/group.hpp"
#include "rules/fleet/common.hpp"
#include "rules/fleet/families.hpp"

namespace rdmakit {
namespace {

Sentences word_duplicate_address(const Finding& finding) {
  constexpr size_t most_named = 4;
  std::vector<std::string> values;
  for (const Measurement* each : finding.all_measurements()) {
    if (std::ranges::count(values, each->value.text()) == 0 && values.size() <= most_named * most_named)
      values.push_back(each->value.text());
  }
  const bool is_one = values.size() == 1;
  if (finding.is_harmless())
    return {fmt::format("Most hosts have the address {}, so it is probably not used between hosts.",
                        some_of(values, most_named)),
            "Nothing, unless jobs use it."};
  return {fmt::format("{}: the same {} {} on {}.{}", hosts_text(finding.hosts()),
                      is_one ? "address" : "addresses", some_of(values, most_named),
                      some_places(finding.first_ends_of_members(), most_named),
                      switch_ports_sentence(finding))};
}

constexpr Rule duplicate_address_rule{
    .name = "duplicate_address",
    .kind = FindingKind::config,
    .fires =
        "RoCE ports of different hosts have the same IP address. It is info if at least three hosts have it, "
        "and most of their type.",
    .matters =
        "Packets for one host reach the other, so connections to both fail now and then with error 12.",
    .advice = "Find out which host should have it, and correct the other's network settings.",
    .word = word_duplicate_address,
    // A host that was cloned has all of another's addresses.
    .groups = {[](const Finding& finding) {
                 return std::optional(Group{finding.is_harmless() ? "" : join(finding.hosts(), " ")});
               },
               as_flood},
    .cover = cover_on_host,
    .closing = Closing::not_kept,
};

std::string subnets_text(const OddSubnets& odd) {
  constexpr size_t most_named = 3;
  std::vector<std::string> clauses;
  for (const OddSubnets::Rail& rail : odd.rails)
    clauses.push_back(fmt::format("{} is in {} instead of {}", rail.port->name(), rail.subnet, rail.usual));
  return some_of(std::move(clauses), most_named);
}

Sentences word_wrong_subnet(const Finding& finding) {
  const OddSubnets& odd = finding.detail_as<OddSubnets>();
  return {fmt::format("{}: {}, unlike on {}.{}{}", hosts_text(finding.hosts()), subnets_text(odd),
                      counted(odd.peers, "other host"),
                      odd.is_on_other_rail                       ? " That is another rail's subnet."
                      : odd.may_be_other_rack || odd.is_in_doubt ? " That may be the subnet of another rack."
                                                                 : "",
                      switch_ports_sentence(finding))};
}

constexpr Rule wrong_subnet_rule{
    .name = "wrong_subnet",
    .kind = FindingKind::drift,
    .fires =
        "A port is in another subnet than the hosts that share its host's other subnets have there. On "
        "InfiniBand, that is another prefix or manager. It is info if the host may just be in another rack. "
        "A host with one rail is only drained if LLDP shows it on the switch of those hosts.",
    .method =
        "Each rack or each cable may have a subnet of its own. Where the routes show none that hosts share, "
        "the start of the address stands in for it, as in 10.40.*.",
    .matters = "Peers cannot reach that rail, or only by a detour.",
    .advice =
        "Check the port's address and mask. If it got them from the network, check where its cable leads.",
    .word = word_wrong_subnet,
    .groups = {[](const Finding& finding) {
      return std::optional(Group{subnets_text(finding.detail_as<OddSubnets>())});
    }},
    .drains =
        [](const Finding& finding) {
          const auto* odd = finding.detail_if<OddSubnets>();
          return odd != nullptr && !odd->is_in_doubt;
        },
    .cover = cover_on_host,
    .closing = Closing::not_kept,
};

void add_duplicates(const FleetFacts& facts, size_t row, Findings& findings) {
  struct Holder {
    const HostType* type;
    const FleetHost* host;
    const FleetPort* port;
  };
  std::unordered_map<std::string_view, std::vector<Holder>> holders;
  std::vector<std::string_view> doubled;
  for (const HostType& type : facts.types) {
    for (const HostType::Member& member : type.members) {
      for (const FleetPort& port : member.host->ports) {
        if (port.settings[row].empty()) continue;
        std::vector<Holder>& others = holders[port.settings[row]];
        // Two devices may lead to one bond.
        if (!others.empty() && others.back().host == member.host) continue;
        others.push_back({&type, member.host, &port});
        if (others.size() == 2) doubled.push_back(port.settings[row]);
      }
    }
  }
  for (const std::string_view value : doubled) {
    const std::vector<Holder>& all = holders.at(value);
    const size_t of_type = all[0].type->members.size();
    const bool is_local =
        all.size() > 2 &&
        2 * static_cast<size_t>(std::ranges::count(all, all[0].type, &Holder::type)) > of_type;
    Finding& finding =
        findings.emplace_back(duplicate_address_rule, is_local ? Severity::info : Severity::warning);
    for (const Holder& holder : all) finding.members.push_back(holder.host->ends_of(holder.port));
    finding.measure(finding.members[0][0], std::string(port_settings()[row].name), value);
  }
}

Finding subnet_finding(OddSubnets odd) {
  std::vector<const FleetPort*> ports;
  std::ranges::transform(odd.rails, std::back_inserter(ports), &OddSubnets::Rail::port);
  Finding finding = finding_on_host(
      wrong_subnet_rule, odd.may_be_other_rack ? Severity::info : Severity::warning, *odd.host, ports);
  for (const OddSubnets::Rail& rail : odd.rails)
    finding.measure(odd.host->ends_of(rail.port)[0], "subnet", rail.subnet, rail.usual);
  finding.detail = std::move(odd);
  return finding;
}

Findings find_clashing_addresses(const FleetFacts& facts) {
  Findings findings;
  for (size_t row = 0; row < port_settings().size(); ++row) {
    if (port_settings()[row].sameness == Sameness::unique) add_duplicates(facts, row, findings);
  }
  for (const HostType& type : facts.types) {
    for (OddSubnets& odd : find_odd_subnets(type)) findings.push_back(subnet_finding(std::move(odd)));
  }
  return findings;
}

}  // namespace

void join_subnets_to_cables(Findings& findings) {
  std::unordered_map<std::string, Finding*> miscabled;
  for (Finding& finding : findings) {
    if (finding.rule->kind != FindingKind::miscabled || finding.severity == Severity::info) continue;
    for (const std::string& host : finding.hosts()) miscabled.emplace(host, &finding);
  }
  take_each(findings, [&](Finding& finding) {
    const auto cause =
        finding.rule == &wrong_subnet_rule ? miscabled.find(finding.ends[0].host()) : miscabled.end();
    if (cause == miscabled.end() || !finding.detail_as<OddSubnets>().is_on_other_rail) return false;
    cause->second->remarks.sentences.push_back(fmt::format("Its addresses have followed the cables: {}.",
                                                           subnets_text(finding.detail_as<OddSubnets>())));
    cause->second->nest(std::move(finding), Role::effect);
    return true;
  });
}

const FleetFamily host_addresses_family{{&duplicate_address_rule, &wrong_subnet_rule},
                                        find_clashing_addresses};

}  // namespace rdmakit
