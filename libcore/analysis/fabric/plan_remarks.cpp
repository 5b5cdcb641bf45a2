#include "analysis/fabric/facts.hpp"
#include "analysis/fabric/planned_cabling.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {

FabricFindings find_plan_remarks(const Facts& facts) {
  if (facts.check.plan == nullptr) return {};
  FabricFinding outside(FabricRule::outside_plan, Severity::info, {});
  for (const Link& link : facts.links) {
    if (link.far && !facts.planned(link.near) && !facts.planned(link.far) && !is_inner_link(link.near))
      outside.members.push_back(ends_of(link));
  }
  FabricFinding unnamed(FabricRule::known_by_place, Severity::info, {});
  for (const NodeId id : facts.check.plan->known_by_place) {
    const NodeRef node(*facts.check.expected->topology, id);
    if (facts.sweep.selected.contains_any(facts.present(node).ports())) unnamed.members.push_back({node});
  }
  FabricFindings findings{std::move(outside), std::move(unnamed)};
  std::erase_if(findings, [](const FabricFinding& finding) { return finding.members.empty(); });
  return findings;
}

}  // namespace rdmakit
