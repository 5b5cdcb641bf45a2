#include <algorithm>
#include <set>

#include "analysis/host/health.hpp"

namespace rdmakit {
namespace {

std::optional<HostFinding> judge_bond(const Bond& bond, const HostEnd& end) {
  std::vector<HostReading> lost;
  for (const BondMember& member : bond.members) {
    if (!member.has_link.value_or(true)) {
      lost.push_back({"member_down", member.name});
    } else if (bond.aggregator && member.aggregator && member.aggregator != bond.aggregator) {
      lost.push_back({"member_left_out", member.name});
    }
  }
  const size_t members = bond.members.size();
  const size_t working = std::min<size_t>(members - lost.size(), bond.aggregated.value_or(members));
  if (working == members && members > 1) return std::nullopt;
  lost.insert(lost.begin(), {{"bond", bond.name}, {"bond_members", working, members}});
  return host_finding(HostRule::bond_degraded, working < members ? Severity::warning : Severity::info, end,
                      std::move(lost));
}

}  // namespace

HostFindings find_degraded_bonds(const JudgedHost& judged) {
  HostFindings findings;
  std::set<std::string> seen;
  for (const DataPort& each : judged.ports) {
    const auto& bond = each.port->bond;
    if (!bond || !each.port->active() || !seen.insert(bond->name).second) continue;
    if (auto finding = judge_bond(*bond, each.end())) findings.push_back(std::move(*finding));
  }
  return findings;
}

/// Many sites set up IPoIB on some ports only, and some fabrics do not offer it at all.
HostFindings find_ipoib_down(const JudgedHost& judged) {
  std::vector<DataPort> up;
  std::vector<DataPort> down;
  for (const DataPort& each : judged.ports) {
    if (each.port->ipoib && each.port->active() && !judged.is_optional(*each.device))
      (each.port->ipoib.value_or(InterfaceState()).running ? up : down).push_back(each);
  }
  HostFindings findings;
  if (up.empty()) return findings;
  for (const DataPort& each : down) {
    const auto identical = [&](const DataPort& other) { return are_identical(each, other); };
    const bool is_exception =
        std::count_if(up.begin(), up.end(), identical) >= std::count_if(down.begin(), down.end(), identical);
    const bool enabled = each.port->ipoib.value_or(InterfaceState()).enabled;
    findings.push_back(host_finding(
        HostRule::ipoib_down, enabled && is_exception ? Severity::warning : Severity::info, each.end(),
        {{"netdev", each.port->netdev}, {"netdev_enabled", enabled}, {"peers", up.size()}}));
  }
  return findings;
}

}  // namespace rdmakit
