#include "rules/fabric/silent_nodes.hpp"

#include <set>

#include "analysis/shape/silent_patterns.hpp"
#include "model/fabric/naming.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/lost_link_effects.hpp"
#include "rules/fabric/lost_switches.hpp"
#include "rules/fabric/sentences.hpp"

namespace rdmakit {

// Links that are up, with nothing that answers behind them.
namespace {

std::string pattern_evidence(const Finding& finding, std::string_view guess) {
  return fmt::format("Nothing answers beyond this port, nor beyond {} up to {}. {}",
                     counted(finding.members.size() - 1, "other port"), finding.members.back()[0].text(),
                     guess);
}

Sentences word_silent_switch(const Finding& finding) {
  if (const auto* lost = finding.detail_if<LostSwitches>())
    return word_lost_switches(*lost, lost->switches.size() == 1 ? "does not answer" : "do not answer");
  return {
      pattern_evidence(finding, "They are cabled like one switch."),
      "Follow the cable, and check that switch's console and M_Key (-y). With --expect, it would be named."};
}

/// Without a name, it goes by the first of its ports, and an entry for that one is not enough.
Cover cover_silent_switch(const Finding& finding) {
  return finding.detail_if<LostSwitches>() != nullptr ? cover_by_cable(finding) : cover_by_members(finding);
}

constexpr Rule silent_switch_rule{
    .name = "silent_switch",
    .kind = FindingKind::unreachable,
    .fires =
        "The links to a switch are up, but it answers on none of them. It is critical. Without --expect, the "
        "switch is recognised because the silent ports are cabled like those to another switch.",
    .matters =
        "The switch cannot be managed, and nothing behind it can be checked. It may still be forwarding "
        "traffic.",
    .advice =
        "Check the M_Key (-y) and the switch's console. Its hosts may still have traffic, so check them "
        "before you reset it.",
    .word = word_silent_switch,
    .cause = Cause::lost_switch,
    .follows = {Cause::lossy_path},
    .drains = is_seen_from_outside,
    .cover = cover_silent_switch,
    .patience = once_settled,
};

Sentences word_silent_ports(const Finding& finding) {
  if (finding.ends.empty())
    return {fmt::format("Nothing answers beyond {}: {}.", counted(finding.member_count(), "port"),
                        some_members(finding))};
  return {pattern_evidence(finding, is_silent_host(finding)
                                        ? "They are cabled like the adapters of one host."
                                        : "They could be one switch, one host or several hosts.")};
}

constexpr Rule silent_ports_rule{
    .name = "silent_ports",
    .kind = FindingKind::unreachable,
    .fires =
        "Nothing answers behind several ports that are cabled like one host or one switch, and the cabling "
        "does not prove that it is a switch. It is critical.",
    .matters = "It is probably one fault, but the node cannot be named.",
    .advice = "Follow one of the cables before you restart anything. With --expect, the node would be named.",
    .word = word_silent_ports,
    .groups = {as_flood},
    .cause = Cause::lost_switch,
    .follows = {Cause::lossy_path},
    .cover = cover_by_members,
    .patience = once_settled,
};

struct SilentNode {
  NodeRef expected;          ///< What should be there, if that is known.
  std::string without_port;  ///< The sentence for a node that the sweep has no port for.
};

Sentences word_silent_node(const Finding& finding) {
  const std::string links = counted(finding.member_count(), "link");
  if (finding.has_members() && finding.ends.empty()) {
    return {fmt::format("{} are up, and nothing answers beyond them: {}.", links, some_members(finding)),
            "So many failures suggest a common cause: check the M_Key (-y), and what these nodes share, such "
            "as a job or an update."};
  }
  if (finding.has_members()) {
    return {fmt::format("{} of {} are up, and none of its adapters answers.", links, some_members(finding)),
            "See whether the host has hung or has an M_Key (-y)."};
  }
  const auto& [expected, without_port] = finding.detail_as<SilentNode>();
  if (expected)
    return with_damage(
        {fmt::format("The link is up, but {} does not answer across it.", node_text(expected))}, finding);
  return with_damage(
      {without_port.empty() ? "The link is up, but the node beyond it does not answer." : without_port,
       "See whether that node has hung or has an M_Key (-y). With --expect, it would be named."},
      finding);
}

constexpr Rule silent_node_rule{
    .name = "silent_node",
    .kind = FindingKind::unreachable,
    .fires = "A link is up, but the node at its far end does not answer. It is critical.",
    .matters = "The host has hung, is protected by an M_Key, or has a cable that loses nearly everything.",
    .advice =
        "See whether the node has hung or has an M_Key (-y). If it is healthy, reseat or replace the cable.",
    .word = word_silent_node,
    .groups = {undamaged_by_host, undamaged_as_flood},
    .cause = Cause::lost_cable,
    .follows = {Cause::lossy_path},
    .patience = once_settled,
};

Sentences word_silent_elsewhere(const Finding& finding) {
  constexpr size_t most_named = 4;
  return {fmt::format("Nothing answers beyond {}, where another adapter of a selected host could be.",
                      some_places(finding.first_ends_of_members(), most_named))};
}

constexpr Rule silent_elsewhere_rule{
    .name = "silent_elsewhere",
    .kind = FindingKind::unreachable,
    .fires = "A node outside the selection does not answer. It is info.",
    .matters = "The silent node could be another adapter of a selected host.",
    .advice = "Give --expect, so that the node can be named.",
    .word = word_silent_elsewhere,
    .groups = {without_blame},
};

Finding pattern_finding(const Facts& facts, const SilentPattern& pattern) {
  Finding finding =
      finding_at(pattern.like == SilentPattern::Like::a_switch ? silent_switch_rule : silent_ports_rule,
                 Severity::critical, facts.place(pattern.ports[0]), {{"cables", pattern.ports.size()}});
  for (const PortRef port : pattern.ports) finding.members.push_back({facts.place(port)});
  finding.weight = static_cast<double>(pattern.ports.size());
  finding.detail = pattern.like;
  return finding;
}

Findings find_silent_nodes(const Facts& facts) {
  Findings findings;
  const auto add_node = [&](Places ends, SilentNode node) {
    findings.emplace_back(silent_node_rule, Severity::critical, std::move(ends)).detail = std::move(node);
  };
  std::vector<PortRef> to_lost_switches;
  std::vector<PortRef> unnamed;
  std::set<Place::Key> named;
  // While names are being looked for, the silent nodes are suspects, and the search has its own finding.
  const bool is_searching = facts.sweep.has_gap(GapKind::not_found);
  for (const Gap& gap : facts.sweep.gaps) {
    if (gap.kind != GapKind::silent_neighbor) continue;
    const PortRef port = facts.sweep.port_of(gap);
    if (!port) {
      add_node(facts.place_of(gap), {.without_port = gap_evidence(facts.sweep, gap)});
    } else if (leads_to_lost_switch(facts, port)) {
      to_lost_switches.push_back(port);
    } else if (facts.lost_peer(port)) {
      const Places cable = facts.place_of(gap);
      if (facts.concerns(port) && named.insert(cable[0].key()).second)
        add_node(cable, {facts.lost_peer(port).node()});
    } else if (gap.elsewhere) {
      findings.push_back(finding_at(silent_elsewhere_rule, Severity::info, facts.place(port)));
    } else if (!is_searching || facts.sweep.selected.contains(port)) {
      unnamed.push_back(port);
    }
  }
  append(findings, lost_switch_findings(facts, silent_switch_rule, to_lost_switches));
  for (const SilentPattern& pattern : take_silent_patterns(facts, unnamed))
    findings.push_back(pattern_finding(facts, pattern));
  for (const PortRef port : unnamed) add_node({facts.place(port)}, {});
  return findings;
}

}  // namespace

const FabricFamily silent_nodes_family{
    {&silent_switch_rule, &silent_ports_rule, &silent_node_rule, &silent_elsewhere_rule}, find_silent_nodes};

bool is_silent_host(const Finding& finding) {
  const auto* like = finding.detail_if<SilentPattern::Like>();
  return like != nullptr && *like == SilentPattern::Like::a_host;
}

}  // namespace rdmakit
