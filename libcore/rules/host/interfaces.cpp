#include <algorithm>
#include <set>

#include "analysis/consensus.hpp"
#include "rules/host/families.hpp"

namespace rdmakit {

// The network interfaces on top of an active port: bonds and IPoIB.
namespace {

struct BondState {
  std::string name;
  size_t working = 0;
  size_t members = 0;
  std::string losses;  ///< A sentence for each member that is out.
};

Sentences word_bond(const Finding& finding) {
  const auto& [name, working, members, losses] = finding.detail_as<BondState>();
  if (working < members)
    return {
        fmt::format("Its bond {} runs on {} of {}.{}", name, working, counted(members, "member"), losses)};
  return {fmt::format("Its bond {} has only {}.", name, counted(members, "member")),
          "If it should have more, look in the kernel log for the interface that is gone."};
}

constexpr Rule bond_degraded_rule{
    .name = "bond_degraded",
    .kind = FindingKind::degraded,
    .fires =
        "A member of a port's bond has no link, or LACP has left it out. A bond with only one member is "
        "info.",
    .matters = "The RDMA port stays active, with less bandwidth or no spare link.",
    .advice = "Check the member's cable and switch port, and that the switch has it in the same LACP group.",
    .word = word_bond,
};

Sentences word_ipoib(const Finding& finding) {
  return {fmt::format(
      "Its IPoIB interface {} {}, while IPoIB runs on {}.", finding.measured("netdev").value.text(),
      finding.detail_as<InterfaceState>().enabled ? "is set up but has no carrier" : "has not been set up",
      counted(finding.measured("peers").count(), "other port"))};
}

constexpr Rule ipoib_down_rule{
    .name = "ipoib_down",
    .kind = FindingKind::config,
    .fires =
        "An active port's IPoIB interface is down while others are up. It is info if nobody has configured "
        "it, or if it is down on most adapters of that model.",
    .matters =
        "Whatever connects by IP address, such as storage and the RDMA connection manager, cannot use the "
        "port.",
    .advice = "Check the interface's configuration, and look in the kernel log for a failed multicast join.",
    .word = word_ipoib,
};

void judge_bond(const Bond& bond, const Place& port, Findings& findings) {
  BondState state{.name = bond.name, .members = bond.members.size()};
  std::vector<Reading> readings;
  for (const BondMember& member : bond.members) {
    if (!member.has_link.value_or(true)) {
      readings.push_back({"member_down", member.name});
      state.losses += fmt::format(" {} has no link.", member.name);
    } else if (bond.aggregator && member.aggregator && member.aggregator != bond.aggregator) {
      readings.push_back({"member_left_out", member.name});
      state.losses += fmt::format(" {} has its link, but LACP has left it out.", member.name);
    }
  }
  state.working = std::min<size_t>(state.members - readings.size(), bond.aggregated.value_or(state.members));
  if (state.working == state.members && state.members > 1) return;
  readings.insert(readings.begin(), {{"bond", bond.name}, {"bond_members", state.working, state.members}});
  findings.push_back(finding_at(bond_degraded_rule,
                                state.working < state.members ? Severity::warning : Severity::info, port,
                                std::move(readings)));
  findings.back().detail = state;
}

/// Many sites set up IPoIB on some ports only, and some fabrics do not offer it at all.
void judge_ipoib(const HostFacts& facts, Findings& findings) {
  const auto state_of = [](const DataPort& each) { return each.port->ipoib.value_or(InterfaceState()); };
  std::vector<DataPort> ports = facts.ports;
  std::erase_if(ports, [&](const DataPort& each) {
    return !each.port->ipoib || !each.port->active() || facts.is_optional(*each.device);
  });
  const auto running = static_cast<size_t>(std::ranges::count_if(ports, &InterfaceState::running, state_of));
  for (const DataPort& each : ports) {
    const InterfaceState state = state_of(each);
    if (state.running || running == 0) continue;
    Consensus<bool> runs;
    for (const DataPort& other : ports) {
      if (are_identical(each, other)) runs.add(state_of(other).running);
    }
    findings.push_back(
        finding_at(ipoib_down_rule, state.enabled && runs.usual() ? Severity::warning : Severity::info,
                   facts.place(each),
                   {{"netdev", each.port->netdev}, {"netdev_enabled", state.enabled}, {"peers", running}}));
    findings.back().detail = state;
  }
}

Findings find_interface_faults(const HostFacts& facts) {
  Findings findings;
  std::set<std::string> bonds;
  for (const DataPort& each : facts.ports) {
    const auto& bond = each.port->bond;
    if (bond && each.port->active() && bonds.insert(bond->name).second)
      judge_bond(*bond, facts.place(each), findings);
  }
  judge_ipoib(facts, findings);
  return findings;
}

}  // namespace

const HostFamily interfaces_family{{&bond_degraded_rule, &ipoib_down_rule}, find_interface_faults};

}  // namespace rdmakit
