#include <set>

#include "analysis/fabric/plug_moves.hpp"

namespace rdmakit {
namespace {

/// A new node on the same port of an old one's cable.
bool is_replacement(const Facts& facts, PortRef now, PortRef planned) {
  return facts.sweep.whole && now->number == planned->number && !facts.planned(now.node()) &&
         !facts.present(planned.node());
}

}  // namespace

FabricFindings find_miscabling(const Facts& facts) {
  FabricFindings findings;
  std::set<std::pair<NodeRef, NodeRef>> replacements;
  for (const Link& link : facts.links) {
    if (!link.far) continue;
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
