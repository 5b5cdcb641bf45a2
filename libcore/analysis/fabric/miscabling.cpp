#include <set>

#include "analysis/fabric/plug_moves.hpp"

namespace rdmakit {
namespace {

/// A new node on the same port of an old one's cable.
bool is_replacement(const Facts& facts, PortRef now, PortRef planned) {
  return facts.sweep.whole && now->number == planned->number && !facts.planned(now.node()) &&
         !facts.present(planned.node());
}

/// Two switches that were given each other's names look like many swapped cables. For each such switch, this
/// has the one of the plan that most of its cables are meant for, port by port.
std::map<NodeRef, NodeRef> misnamed_switches(const Facts& facts) {
  if (facts.check.plan == nullptr) return {};
  std::map<std::pair<NodeRef, NodeRef>, size_t> votes;
  for (const Link& link : facts.links) {
    for (const PortRef end : link.ends()) {
      const PortRef in_plan = end.peer() ? facts.planned(end.peer()) : PortRef();
      const PortRef due = in_plan ? in_plan.peer() : PortRef();
      if (due && end.node()->is_switch() && due->number == end->number && due != facts.planned(end))
        ++votes[{end.node(), due.node()}];
    }
  }
  constexpr size_t fewest_cables = 4;
  std::map<NodeRef, NodeRef> misnamed;
  for (const auto& [pair, count] : votes) {
    if (count >= fewest_cables && 2 * count > pair.second.port_count()) misnamed.insert(pair);
  }
  return misnamed;
}

}  // namespace

FabricFindings find_miscabling(const Facts& facts) {
  FabricFindings findings;
  std::set<std::pair<NodeRef, NodeRef>> replacements;
  const std::map<NodeRef, NodeRef> misnamed = misnamed_switches(facts);
  for (const auto& [now, due] : misnamed) {
    replacements.emplace(due, now);
    findings.emplace_back(FabricRule::node_replaced, Severity::warning, FabricEnds{now}).related = {now, due};
  }
  const auto is_right_but_for_the_name = [&](PortRef end) {
    const auto role = misnamed.find(end.node());
    const PortRef due = role != misnamed.end() ? role->second.port(end->number) : PortRef();
    return due && due.peer() == facts.planned(end.peer());
  };
  for (const Link& link : facts.links) {
    if (!link.far || is_right_but_for_the_name(link.near) || is_right_but_for_the_name(link.far)) continue;
    FabricFinding wrong(FabricRule::wrong_cable, Severity::warning, ends_of(link));
    for (const PortRef end : link.ends()) {
      const PortRef in_plan = facts.planned(end);
      const PortRef due = in_plan ? in_plan.peer() : PortRef();
      if (!due || due == facts.planned(end.peer())) continue;
      const NodeRef now = end.peer().node();
      if (!is_replacement(facts, end.peer(), due)) {
        wrong.related.insert(wrong.related.end(), {end, due});
      } else if (replacements.emplace(due.node(), now).second) {
        findings.emplace_back(FabricRule::node_replaced,
                              now->name == due.node()->name ? Severity::info : Severity::warning,
                              now->is_switch() ? FabricEnds{now} : ends_of(link));
        findings.back().related = {now, due.node()};
      }
    }
    if (!wrong.related.empty()) findings.push_back(std::move(wrong));
  }
  plan_plug_moves(facts, findings);
  return findings;
}

}  // namespace rdmakit
