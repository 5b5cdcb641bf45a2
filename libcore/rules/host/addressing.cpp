// The IP addresses from which RoCE ports make their GIDs.
#include <map>

#include "analysis/consensus.hpp"
#include "rules/host/families.hpp"
#include "rules/members_text.hpp"

namespace rdmakit {
namespace {

struct NoAddress {
  bool had_one = false;
  bool is_booting = false;  ///< Then it may still be waiting for one.
};

Sentences word_no_address(const Finding& finding) {
  const uint64_t peers = finding.measured("peers").count();
  const std::string contrast = peers > 0 ? ", unlike " + counted(peers, "identical port")
                               : finding.detail_as<NoAddress>().had_one ? ", and it had one before"
                                                                        : ", only one that it gave itself";
  return {fmt::format("Its interface {} has no usable IP address{}.", finding.measured("netdev").value.text(),
                      contrast)};
}

constexpr Rule no_address_rule{
    .name = "no_address",
    .kind = FindingKind::config,
    .fires =
        "An active RoCE port has only link-local addresses. It is a warning if an earlier check saw a better "
        "one. Unless the port is on a front end, it is also one if its address is in 169.254.0.0/16, or if "
        "half of the identical ports have a better one. One such port is enough with --expect-ports or "
        "--link-layer, or for a port that is named.",
    .matters =
        "The link looks healthy, but connections over it fail, and with them every job that uses all rails.",
    .advice =
        "Look in the log of the host's network service, or of the DHCP server. If the port is unused, "
        "--exclude it.",
    .word = word_no_address,
    .needs = Needs::addresses,
    .patience =
        [](const Finding& finding) {
          return finding.detail_as<NoAddress>().is_booting ? once_settled(finding) : Seconds();
        },
};

Sentences word_shared_subnet(const Finding& finding) {
  return {fmt::format("{} are all in {}, and ARP may answer for one of them on another rail.",
                      members_text(finding), finding.measured("subnet").value.text())};
}

constexpr Rule shared_subnet_rule{
    .name = "shared_subnet",
    .kind = FindingKind::config,
    .fires =
        "Several RoCE interfaces are in one IPv4 subnet, and one of them has neither arp_ignore nor "
        "arp_filter set.",
    .matters =
        "Peers may learn the wrong adapter for an address. Some connections then fail with error 12, and "
        "others do not.",
    .advice =
        "Set net.ipv4.conf.all.arp_ignore=1 and arp_announce=2, and give each address a routing table of its "
        "own. Or give each rail its own subnet.",
    .word = word_shared_subnet,
    .drains = never,
};

/// Only the active member of a bond has its addresses.
bool is_addressed(const HostFacts& facts, const HostPort& port) {
  return port.has_address == true || std::ranges::any_of(facts.ports, [&](const DataPort& other) {
           return port.bond && other.port->bond && other.port->bond->name == port.bond->name &&
                  other.port->has_address == true;
         });
}

/// A front end often has a port to spare.
bool is_beside_rails(const HostFacts& facts, const DataPort& port) {
  return std::ranges::any_of(facts.counted, [&](const DataPort& other) {
    return !other.port->is_ethernet() ||
           (!are_identical(port, other) && other.exact_gbps() > port.port->gbps());
  });
}

/// Where pods or virtual machines have the addresses, no port of the host has one.
void judge_address(const HostFacts& facts, const DataPort& port, Findings& findings) {
  if (port.port->has_address != false || facts.is_optional(*port.device) || is_addressed(facts, *port.port))
    return;
  Consensus<bool> peers;
  for (const DataPort& other : facts.ports) {
    if (other.port->has_address && are_identical(port, other)) peers.add(is_addressed(facts, *other.port));
  }
  const BaselineEntry* then = facts.earlier.find_of_any_boot(facts.entry_of(port));
  const bool had_one = then != nullptr && then->had_address;
  const bool is_wanted = facts.is_named(*port.device) || facts.expected.link_layer || facts.expected.ports;
  const bool lacks_one = port.port->has_fallback_address || peers.count_of(true) > 0;
  if (!had_one && !lacks_one) return;
  const bool stands_out =
      port.port->has_fallback_address || is_wanted || peers.count_of(true) >= peers.count_of(false);
  const bool is_due =
      had_one || (stands_out && (facts.is_named(*port.device) || !is_beside_rails(facts, port)));
  findings.push_back(finding_at(no_address_rule, is_due ? Severity::warning : Severity::info,
                                facts.place(port),
                                {{"netdev", port.port->netdev}, {"peers", peers.count_of(true)}}));
  findings.back().detail = NoAddress{had_one, facts.is_booting()};
}

void judge_subnets(const HostFacts& facts, Findings& findings) {
  struct Rails {
    std::map<std::optional<std::string>, Place> by_netdev;
    bool answer_for_others = false;
  };
  std::map<std::string, Rails> subnets;
  for (const DataPort& each : facts.ports) {
    for (const Subnet& subnet : each.port->subnets) {
      Rails& rails = subnets[subnet.text];
      rails.by_netdev.emplace(each.port->netdev, facts.place(each));
      rails.answer_for_others = rails.answer_for_others || subnet.answers_for_others;
    }
  }
  for (const auto& [subnet, rails] : subnets) {
    if (rails.by_netdev.size() < 2 || !rails.answer_for_others) continue;
    Finding& finding =
        findings.emplace_back(finding_at(shared_subnet_rule, Severity::warning,
                                         rails.by_netdev.begin()->second.whole(), {{"subnet", subnet}}));
    for (const auto& rail : rails.by_netdev) finding.members.push_back({rail.second});
  }
}

Findings find_address_faults(const HostFacts& facts) {
  Findings findings;
  for (const DataPort& each : facts.ports) judge_address(facts, each, findings);
  judge_subnets(facts, findings);
  return findings;
}

}  // namespace

const HostFamily addressing_family{{&no_address_rule, &shared_subnet_rule}, find_address_faults};

}  // namespace rdmakit
