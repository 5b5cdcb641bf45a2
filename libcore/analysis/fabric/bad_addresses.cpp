#include <set>

#include "analysis/fabric/facts.hpp"
#include "base/text.hpp"
#include "model/fabric/addresses.hpp"

namespace rdmakit {
namespace {

void add_duplicates(const Facts& facts, FabricFindings& findings) {
  std::set<std::string_view> guids;
  for (const Gap* gap : facts.gaps({GapKind::duplicate_guid})) {
    if (!guids.insert(gap->reason).second) continue;
    const PortRef port = facts.sweep.port_of(*gap);
    FabricFinding& finding = findings.emplace_back(FabricRule::duplicate_guid, Severity::critical,
                                                   port ? FabricEnds{port} : facts.place_of(*gap));
    finding.gap = gap;
    if (const NodeRef other = facts.sweep.topology->find_node(parse_hex(gap->reason).value_or(0)))
      finding.related = {other};
  }
  for (LidClash& clash : find_lid_clashes(*facts.sweep.topology)) {
    auto& groups = clash.claimants;
    if (std::none_of(groups.begin(), groups.end(),
                     [&](const auto& group) { return facts.sweep.selected.contains_any(group); }))
      continue;
    std::sort(groups.begin(), groups.end(),
              [](const auto& a, const auto& b) { return listed_before(a[0], b[0]); });
    FabricEnds ends;
    for (const PortGroup& group : groups)
      ends.push_back(group[0].node()->is_switch() ? FabricEnd(group[0].node()) : group[0]);
    findings.emplace_back(FabricRule::duplicate_lid, Severity::critical, ends)
        .measure(ends[0], "lid", clash.lid);
  }
}

bool awaits_activation(PortRef port) {
  return port && (port->state == PortState::init || port->state == PortState::armed);
}

}  // namespace

FabricFindings find_bad_addresses(const Facts& facts) {
  FabricFindings findings;
  add_duplicates(facts, findings);
  for (const Gap* gap : facts.gaps({GapKind::not_configured})) {
    // A link in Init has no LID yet for that reason.
    if (!awaits_activation(facts.sweep.port_of(*gap)))
      findings.emplace_back(FabricRule::no_lid, Severity::warning, facts.place_of(*gap)).gap = gap;
  }
  for (const Link& link : facts.links) {
    const PortRef waiting = awaits_activation(link.near) ? link.near : link.far;
    if (link.near->number == 0 || !awaits_activation(waiting)) continue;
    findings.emplace_back(FabricRule::link_not_active, Severity::warning, facts.place_of(link))
        .measure(waiting, "state", static_cast<unsigned>(waiting->state),
                 static_cast<unsigned>(PortState::active));
  }
  return findings;
}

}  // namespace rdmakit
