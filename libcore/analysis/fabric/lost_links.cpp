#include "analysis/fabric/absent_parts.hpp"
#include "analysis/fabric/lost_switches.hpp"

namespace rdmakit {
namespace {

/// A host's adapters come up one by one. So it is still booting if all its links are new since the baseline.
bool is_away(const Facts& facts, NodeRef adapter) {
  const std::vector<PortRef> rails = facts.rails_of(adapter);
  return std::all_of(rails.begin(), rails.end(), [&](PortRef rail) {
    const PortRef earlier = facts.earlier(rail.peer());
    return earlier && earlier->link_is_down();
  });
}

FabricFinding down_cable_finding(const Facts& facts, PortRef port) {
  const NodeRef far = facts.lost_peer(port).node();
  const bool whole_host =
      !far->is_switch() && is_away(facts, far) && port->physical_state != PhysicalState::disabled;
  FabricFinding finding(whole_host ? FabricRule::host_down : FabricRule::cable_down, Severity::warning,
                        facts.place_of(link_of(port)));
  finding.related = {port};
  return finding;
}

void add_down_cables(const Facts& facts, FabricFindings& findings) {
  std::vector<PortRef> ports = facts.sweep.topology->ports();
  const AbsentParts absent = find_absent_parts(facts);
  findings.insert(findings.end(), absent.findings.begin(), absent.findings.end());
  std::erase_if(ports, [&](PortRef port) {
    return !port->link_is_down() || !facts.lost_peer(port) ||
           absent.nodes.contains(facts.lost_peer(port).node());
  });
  sort_as_listed(ports);
  std::vector<PortRef> to_lost_switches;
  for (const PortRef port : ports) {
    const PortRef far = facts.present(facts.lost_peer(port));
    if (leads_to_lost_switch(facts, port)) {
      to_lost_switches.push_back(port);
    } else if (facts.concerns(port) && !(far && far->link_is_down() && listed_before(far, port))) {
      findings.push_back(down_cable_finding(facts, port));
    }
  }
  const FabricFindings outages = lost_switch_findings(facts, FabricRule::switch_down, to_lost_switches);
  findings.insert(findings.end(), outages.begin(), outages.end());
}

/// A name that the expected cabling knows is also reported by its lost cables. Its sign marks that.
void add_absent_names(const Facts& facts, FabricFindings& findings) {
  if (!facts.sweep.whole) return;
  const Sweep* plan = facts.check.expected_cabling();
  for (const Gap* gap : facts.gaps({GapKind::not_found})) {
    const bool is_planned =
        plan != nullptr && std::none_of(plan->gaps.begin(), plan->gaps.end(), [&](const Gap& other) {
          return other.kind == GapKind::not_found && other.name == gap->name;
        });
    findings.emplace_back(FabricRule::node_not_found, Severity::warning, FabricEnds{*gap});
    findings.back().sign = is_planned ? Sign::earlier : Sign::none;
  }
}

}  // namespace

FabricFindings find_lost_links(const Facts& facts) {
  FabricFindings findings;
  for (const Gap& gap : facts.sweep.gaps) {
    const PortRef port = gap.kind == GapKind::link_lost ? facts.sweep.port_of(gap) : PortRef();
    if (port && (!gap.elsewhere || facts.concerns(port)))
      findings.emplace_back(FabricRule::link_lost_in_sweep, Severity::warning, facts.place_of(link_of(port)));
  }
  add_down_cables(facts, findings);
  add_absent_names(facts, findings);
  // A selection must not pass for healthy when it saw no cable.
  const auto should_have_cable = [&](const Link& link) {
    return static_cast<bool>(facts.lost_peer(link.near));
  };
  if (facts.selection_is_down() && std::none_of(facts.links.begin(), facts.links.end(), should_have_cable))
    findings.emplace_back(FabricRule::no_link, Severity::warning, ends_of(facts.links[0]));
  return findings;
}

}  // namespace rdmakit
