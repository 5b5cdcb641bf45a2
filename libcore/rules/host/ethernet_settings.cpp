#include <set>

#include "analysis/consensus.hpp"
#include "rules/host/families.hpp"
#include "rules/host/link_change.hpp"

namespace rdmakit {

// RoCE ports whose MTU or PFC is not that of their kind.
namespace {

struct OddSetting {
  unsigned own = 0;
  unsigned usual = 0;
};

std::string peers_text(const Finding& finding) {
  return counted(finding.measured("peers").count(), "identical port");
}

Sentences word_mtu(const Finding& finding) {
  const auto [own, usual] = finding.detail_as<OddSetting>();
  const auto payload = roce_mtu(own);
  const auto usual_payload = roce_mtu(usual);
  return {fmt::format(
      "The MTU of {} is {}, against {} on {}.{}", netdev_of(finding), own, usual, peers_text(finding),
      payload == usual_payload || !payload || !usual_payload
          ? ""
          : fmt::format(" Its RDMA packets carry {} bytes instead of {}.", *payload, *usual_payload))};
}

constexpr Rule mtu_mismatch_rule{
    .name = "mtu_mismatch",
    .kind = FindingKind::config,
    .fires =
        "A RoCE port's MTU differs from that of most identical ports. It is info unless this is the only "
        "port with a smaller RDMA payload.",
    .method =
        "A difference between two ports, or two groups of ports, is info, since they may be on different "
        "networks. The members of a bond must agree, though.",
    .matters = "Its connections use smaller packets, and a program that assumes the larger ones fails.",
    .advice =
        "If it is on the same network as the others, give it their MTU, once its switch port allows that.",
    .word = word_mtu,
};

Sentences word_pfc(const Finding& finding) {
  const Measurement& priorities = finding.measured("pfc_priorities");
  return {fmt::format("The priorities with PFC are {} on {}, against {} on {}.", priorities.value.text(),
                      netdev_of(finding), priorities.limit.text(), peers_text(finding))};
}

constexpr Rule pfc_mismatch_rule{
    .name = "pfc_mismatch",
    .kind = FindingKind::config,
    .fires =
        "A RoCE port has PFC on other priorities than most identical ports. It is info unless this is the "
        "only port that lacks one, or it differs from the rest of its bond.",
    .matters = "Without PFC the port drops packets under load, and RDMA recovers slowly from that.",
    .advice =
        "If it is on the same network as the others, give it their PFC settings. They must match its switch "
        "port's.",
    .word = word_pfc,
};

/// A physical port's MTU or PFC priorities.
struct LinkSetting {
  DataPort owner;
  std::string netdev;
  unsigned value = 0;
};

/// How a setting is compared and shown.
struct SettingRule {
  const Rule& rule;
  const char* name;
  Value (*shown)(unsigned value);
  bool (*lacks)(unsigned value, unsigned usual);
};

constexpr SettingRule mtu_setting{
    mtu_mismatch_rule, "mtu", [](unsigned mtu) { return Value(mtu); },
    [](unsigned mtu, unsigned usual) { return roce_mtu(mtu) < roce_mtu(usual); }};
constexpr SettingRule pfc_setting{
    pfc_mismatch_rule, "pfc_priorities",
    [](unsigned bits) { return Value(priorities_text(static_cast<uint8_t>(bits))); },
    [](unsigned bits, unsigned usual) { return (usual & ~bits) != 0; }};

bool are_link_peers(const DataPort& a, const DataPort& b) {
  return a.port == b.port ||
         (!model_key(*a.device).empty() && are_identical(a, b) && a.port->gbps() == b.port->gbps());
}

/// Identical adapters often serve different networks, such as storage, and each network has its own settings.
/// So only a port that is alone in having less than the others is a fault, or a bond's member beside its own
/// kind.
void add_odd_settings(const HostFacts& facts, const std::vector<LinkSetting>& links,
                      const SettingRule& setting, Findings& findings) {
  for (const LinkSetting& link : links) {
    Consensus<unsigned> values;
    std::optional<unsigned> better_in_its_bond;
    for (const LinkSetting& other : links) {
      if (!are_link_peers(link.owner, other.owner)) continue;
      values.add(other.value);
      if (other.owner.port == link.owner.port && setting.lacks(link.value, other.value))
        better_in_its_bond = other.value;
    }
    const unsigned usual = better_in_its_bond.value_or(values.usual());
    if (link.value == usual) continue;
    const bool is_alone =
        values.count_of(link.value) == 1 && values.count_of(usual) > 1 && setting.lacks(link.value, usual);
    findings.push_back(finding_at(setting.rule,
                                  is_alone || better_in_its_bond ? Severity::warning : Severity::info,
                                  facts.place(link.owner),
                                  {{setting.name, setting.shown(link.value), setting.shown(usual)},
                                   {"netdev", link.netdev},
                                   {"peers", values.count_of(usual)}}));
    findings.back().detail = OddSetting{link.value, usual};
  }
}

Findings find_odd_settings(const HostFacts& facts) {
  std::vector<LinkSetting> mtus;
  std::vector<LinkSetting> priorities;
  std::set<std::string> seen;  // Two devices may lead to one bond.
  for (const DataPort& each : facts.ports) {
    const auto& ethernet = each.port->ethernet;
    if (!ethernet || !each.port->active() || facts.is_optional(*each.device)) continue;
    if (const auto mtu = ethernet->mtu) mtus.push_back({each, each.port->netdev.value_or(""), *mtu});
    for (const EthernetLink& link : ethernet->links) {
      if (link.pfc && seen.insert(link.netdev).second)
        priorities.push_back({each, link.netdev, link.pfc.value_or(0)});
    }
  }
  Findings findings;
  add_odd_settings(facts, mtus, mtu_setting, findings);
  add_odd_settings(facts, priorities, pfc_setting, findings);
  return findings;
}

}  // namespace

const HostFamily ethernet_settings_family{{&mtu_mismatch_rule, &pfc_mismatch_rule}, find_odd_settings};

}  // namespace rdmakit
