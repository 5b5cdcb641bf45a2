#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/counters/link_down_limits.hpp"
#include "analysis/plan/absent_parts.hpp"
#include "analysis/plan/planned_cabling.hpp"
#include "base/hostlist.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/port_names.hpp"
#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/lost_link_effects.hpp"
#include "rules/fabric/lost_switches.hpp"
#include "rules/fabric/past.hpp"
#include "rules/fabric/repairs.hpp"
#include "rules/fabric/sentences.hpp"

namespace rdmakit {

// Links that should be up and are down.
namespace {

/// A whole part of a cable plan, such as a rack. It is a lost switch if it has one, and otherwise lost hosts.
struct AbsentPart {
  const Facts* facts = nullptr;
  std::vector<NodeRef> nodes;
  std::string rack;
};

Sentences word_absent_part(const Finding& finding, const AbsentPart& part) {
  const PanelNames names(part.facts->evidence);
  std::vector<std::string> switches;
  std::vector<std::string> hosts;
  for (const NodeRef node : part.nodes)
    node->is_switch() ? switches.push_back(names.box(node))
                      : hosts.push_back(host_of(*node).value_or(node->name));
  std::vector<std::string> kinds;
  for (const auto& [list, noun] : {std::pair(&switches, "switch"), std::pair(&hosts, "host")}) {
    if (const size_t count = std::set(list->begin(), list->end()).size(); count > 0)
      kinds.push_back(fmt::format("{} ({})", counted(count, noun), short_hostlist(*list)));
  }
  return {fmt::format("{} of the plan is not on the fabric: {}, with {}.",
                      part.rack.empty() ? "A part" : "The rack " + part.rack, join(kinds, " and "),
                      counted(finding.members.size(), "cable")),
          "Check its power first. If it has power, compare its names with the plan's, and then its uplinks."};
}

Cover cover_lost_nodes(const Finding& finding) {
  const auto* part = finding.detail_if<AbsentPart>();
  return part != nullptr && finding.ends.empty() ? Cover{part->facts->places(part->nodes)}
                                                 : cover_by_cable(finding);
}

Repair power_repair(const Facts& facts, NodeRef first, const std::string& evidence) {
  return {.box = first->is_switch() ? PanelNames(facts.evidence).box(first) : "",
          .action = "power",
          .text = evidence + " Check the power."};
}

Sentences word_switch_down(const Finding& finding) {
  if (const auto* part = finding.detail_if<AbsentPart>()) return word_absent_part(finding, *part);
  const auto& lost = finding.detail_as<LostSwitches>();
  if (lost.switches.size() == 1) return word_lost_switches(lost, "has no link");
  return {word_lost_switches(lost, "have no link").evidence,
          "If they went at the same time, check the power that they share."};
}

std::optional<Repair> repair_lost_nodes(const Finding& finding) {
  const std::string evidence = finding.sentences().evidence;
  if (const auto* part = finding.detail_if<AbsentPart>())
    return power_repair(*part->facts, part->nodes[0], evidence);
  const auto& lost = finding.detail_as<LostSwitches>();
  const auto chip = director_chip_of(*lost.switches[0]);
  return power_repair(
      *lost.facts, lost.switches[0],
      chip ? fmt::format("Blade {}, chip {}: {}", chip->blade, chip->chip, evidence) : evidence);
}

constexpr Rule switch_down_rule{
    .name = "switch_down",
    .kind = FindingKind::missing,
    .fires =
        "A switch in the expected cabling is gone, and the links to it are down. It is critical. A missing "
        "rack of a cable plan is one finding.",
    .method =
        "Missing switches are one finding if they were cabled to each other, or if there are more than four. "
        "With a plan, the finding takes in the hosts and switches that hang on that switch.",
    .matters = "Its hosts are cut off, or the fabric has lost its share of the bandwidth.",
    .advice = "Check the power, then the cables.",
    .word = word_switch_down,
    .cause = Cause::lost_switch,
    .drains = is_seen_from_outside,
    .cover = cover_lost_nodes,
    .repair = repair_lost_nodes,
};

struct DownCable {
  const Facts* facts = nullptr;
  PortRef port;  ///< The end that the sweep has.

  /// As the expected cabling has it.
  Link cable() const { return link_of(facts->lost_peer(port)); }
  std::string panel_ends() const {
    const PanelNames names(facts->evidence);
    return fmt::format("{} to {}", names.port(cable().near), names.port(cable().far));
  }
};

Sentences word_down_cable(const Finding& finding) {
  const PortRef port = finding.detail_as<DownCable>().port;
  if (port->physical_state == PhysicalState::unknown) return with_damage({"The link is down."}, finding);
  return with_damage(
      {fmt::format("The link is down: {} is {}.", port_text(port), to_string(port->physical_state)),
       port->physical_state == PhysicalState::disabled
           ? "The port was disabled; enable it if that was not meant."
           : ""},
      finding);
}

std::optional<Repair> repair_down_cable(const Finding& finding) {
  const auto& down = finding.detail_as<DownCable>();
  return repair_at(*down.facts, down.cable().near, "connect",
                   fmt::format("Connect {}, or reseat that cable.", down.panel_ends()));
}

/// A host that shuts down may lose its other links only by the next sweep.
Seconds patience_with_down_cable(const Finding& finding) {
  return finding.ends.back().is_switch() ? at_once(finding) : once_settled(finding);
}

constexpr Rule cable_down_rule{
    .name = "cable_down",
    .kind = FindingKind::missing,
    .fires =
        "An expected cable is down between two switches, or to a host that still has another link. It is "
        "critical if the cable had many errors.",
    .matters = "Traffic has fewer paths, or a host has lost one of its adapters.",
    .advice = "Reseat the cable at both ends; if the link stays down, replace it.",
    .word = word_down_cable,
    .cause = Cause::lost_cable,
    .repair = repair_down_cable,
    .patience = patience_with_down_cable,
};

Sentences word_host_down(const Finding& finding) {
  if (const auto* part = finding.detail_if<AbsentPart>()) return word_absent_part(finding, *part);
  if (!finding.has_members()) return word_down_cable(finding);
  return {fmt::format("{} of {} are down.", counted(finding.member_count(), "link"), some_members(finding)),
          fmt::format("See whether {} off or booting. The cables are unlikely to have failed together.",
                      finding.hosts().size() == 1 ? "the host is" : "the hosts are")};
}

std::optional<Group> down_hosts_as_flood(const Finding& finding) {
  return finding.detail_if<AbsentPart>() != nullptr ? std::nullopt : undamaged_as_flood(finding);
}

std::optional<Repair> repair_down_host(const Finding& finding) {
  const auto* down = finding.detail_if<DownCable>();
  if (down == nullptr) return repair_lost_nodes(finding);
  const NodeRef adapter = down->cable().far.node();
  return repair_at(*down->facts, down->cable().near, "connect",
                   fmt::format("Power on {}, or connect {}.",
                               host_of(*adapter).value_or(PanelNames(down->facts->evidence).box(adapter)),
                               down->panel_ends()));
}

constexpr Rule host_down_rule{
    .name = "host_down",
    .kind = FindingKind::missing,
    .fires =
        "All expected links of a host are down, or they were at the baseline and some are not back yet. It "
        "is critical if a cable had many errors.",
    .matters = "The host is off or booting. If it has only one link, that looks the same as a pulled cable.",
    .advice = "If the host is up, reseat the cable; if the link stays down, replace it.",
    .word = word_host_down,
    .groups = {undamaged_by_host, down_hosts_as_flood},
    .cause = Cause::lost_cable,
    .cover = cover_lost_nodes,
    .repair = repair_down_host,
    .patience = once_booted,
};

Sentences word_lost_in_sweep(const Finding& finding) {
  if (!finding.has_members()) return with_damage({"The link went down during the sweep."}, finding);
  return {
      fmt::format("{} of this host went down during the sweep.", counted(finding.member_count(), "link"))};
}

constexpr Rule link_lost_in_sweep_rule{
    .name = "link_lost_in_sweep",
    .kind = FindingKind::missing,
    .fires = "A link went down while the sweep was running.",
    .method =
        "When a query fails, the sweep looks at the link again, so that a pulled cable is not mistaken for a "
        "hung node. This needs the default --discovery.",
    .matters =
        "The cable was pulled, the link flapped, or the far end shut down. That is why queries to the far "
        "end failed.",
    .advice = "Run again. If nobody touched it and the link stays down, reseat the cable.",
    .word = word_lost_in_sweep,
    .groups = {undamaged_by_host},
    .cause = Cause::lost_cable,
    .patience = once_settled,
};

Finding absent_part_finding(const Facts& facts, const std::vector<NodeRef>& nodes) {
  const auto& racks_by_node = facts.evidence.plan->racks;
  Places switches;
  std::set<std::string> racks;
  std::set<PortRef> cables;
  for (const NodeRef node : nodes) {
    if (node->is_switch()) switches.push_back(facts.place(node));
    racks.insert(racks_by_node.contains(node.id()) ? racks_by_node.at(node.id()) : "");
    for (const PortRef port : node.ports()) cables.insert(link_of(port).near);
  }
  Finding finding = switches.empty() ? Finding(host_down_rule, Severity::warning)
                                     : Finding(switch_down_rule, Severity::critical);
  // A part with many names gets no ends of its own.
  constexpr size_t most_named = 8;
  if (switches.size() <= most_named) finding.ends = switches;
  const AbsentPart part{&facts, nodes, racks.size() == 1 ? *racks.begin() : ""};
  finding.weight = static_cast<double>(nodes.size());
  for (const PortRef near : cables) finding.members.push_back(facts.ends_of(link_of(near)));
  finding.measure({}, "cables", cables.size());
  if (!part.rack.empty()) finding.measure({}, "rack", part.rack);
  finding.detail = part;
  return finding;
}

/// A host's adapters come up one by one. So it is still booting if all its links are new since the baseline.
bool is_away(const Facts& facts, NodeRef adapter) {
  const std::vector<PortRef> rails = facts.rails_of(adapter);
  return std::all_of(rails.begin(), rails.end(), [&](PortRef rail) {
    const PortRef earlier = facts.earlier(rail.peer());
    return (earlier && earlier->link_is_down()) ||
           (facts.link_downs().started_again(rail) &&
            facts.delta(rail).seconds().value_or(INFINITY) <= LinkDownLimits::shortest_boot_seconds &&
            facts.change(rail.peer(), PortCounter::link_downed).value_or(Change()).count > 0);
  });
}

Finding down_cable_finding(const Facts& facts, PortRef port) {
  const NodeRef far = facts.lost_peer(port).node();
  const bool whole_host =
      !far->is_switch() && is_away(facts, far) && port->physical_state != PhysicalState::disabled;
  Finding finding(whole_host ? host_down_rule : cable_down_rule, Severity::warning,
                  facts.cable_of(link_of(port)));
  finding.detail = DownCable{&facts, port};
  add_cable_remarks(finding, facts, CableFault::went_down);
  return finding;
}

Findings find_down_cables(const Facts& facts) {
  Findings findings;
  std::set<NodeRef> absent;  // Their cables need no findings of their own.
  for (const std::vector<NodeRef>& part : find_absent_parts(facts)) {
    absent.insert(part.begin(), part.end());
    if (std::ranges::any_of(
            part, [&](NodeRef node) { return facts.evidence.expected->selected.contains_any(node.ports()); }))
      findings.push_back(absent_part_finding(facts, part));
  }
  std::vector<PortRef> ports = facts.sweep.topology->ports();
  std::erase_if(ports, [&](PortRef port) {
    return !port->link_is_down() || !facts.lost_peer(port) || absent.contains(facts.lost_peer(port).node());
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
  append(findings, lost_switch_findings(facts, switch_down_rule, to_lost_switches));
  // The history knows a switch only by its cables.
  for (Finding& finding : findings)
    add_beginning(finding, facts.evidence,
                  finding.rule == &switch_down_rule ? finding.members[0] : finding.ends,
                  {EventKind::link_down});
  return findings;
}

Findings find_lost_links(const Facts& facts) {
  Findings findings;
  for (const Gap& gap : facts.sweep.gaps) {
    const PortRef port = gap.kind == GapKind::link_lost ? facts.sweep.port_of(gap) : PortRef();
    if (port && (!gap.elsewhere || facts.concerns(port)))
      findings.emplace_back(link_lost_in_sweep_rule, Severity::warning, facts.cable_of(link_of(port)));
  }
  append(findings, find_down_cables(facts));
  return findings;
}

}  // namespace

const FabricFamily lost_links_family{
    {&switch_down_rule, &cable_down_rule, &host_down_rule, &link_lost_in_sweep_rule}, find_lost_links};

}  // namespace rdmakit
