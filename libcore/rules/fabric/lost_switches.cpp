#include "rules/fabric/lost_switches.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "model/fabric/naming.hpp"

namespace rdmakit {
namespace {

/// Adds `first` and every absent node that was reached through it. `unclaimed` has the broken cables by the
/// switch that they should lead to.
void extend(LostSwitches& outage, const Facts& facts, NodeRef first,
            std::map<NodeRef, std::vector<PortRef>>& unclaimed, std::set<NodeRef>& seen) {
  seen.insert(first);
  for (std::vector<NodeRef> next{first}; !next.empty();) {
    const NodeRef node = next.back();
    next.pop_back();
    const auto cables = unclaimed.extract(node);
    (cables.empty() ? outage.cut_off : outage.switches).push_back(node);
    if (!cables.empty())
      outage.broken.insert(outage.broken.end(), cables.mapped().begin(), cables.mapped().end());
    for (const PortRef port : node->is_switch() ? node.ports() : std::vector<PortRef>()) {
      const NodeRef neighbor = port.peer() ? port.peer().node() : NodeRef();
      if (neighbor && !facts.present(neighbor) && seen.insert(neighbor).second) next.push_back(neighbor);
    }
  }
}

bool touches_selection(const Facts& facts, const LostSwitches& outage) {
  const auto is_selected = [&](NodeRef node) {
    return facts.evidence.expected_cabling()->selected.contains_any(node.ports());
  };
  return std::any_of(outage.switches.begin(), outage.switches.end(), is_selected) ||
         std::any_of(outage.cut_off.begin(), outage.cut_off.end(), is_selected) ||
         facts.sweep.selected.contains_any(outage.broken);
}

Finding outage_finding(const Facts& facts, const Rule& rule, LostSwitches outage) {
  for (auto* nodes : {&outage.switches, &outage.cut_off}) sort_as_listed(*nodes);
  // Across a single cable, a dead switch looks like a dead cable.
  Finding finding(
      rule, Severity::critical,
      outage.broken.size() == 1 ? facts.cable_of(link_of(outage.broken[0])) : facts.places(outage.switches));
  finding.measure(facts.place(outage.switches[0]), "cables", outage.broken.size());
  finding.measure(facts.place(outage.switches[0]), "nodes_cut_off", outage.cut_off.size());
  for (const PortRef port : outage.broken) finding.members.push_back(facts.cable_of(link_of(port)));
  for (const NodeRef node : outage.cut_off) finding.members.push_back({facts.place(node)});
  finding.weight = static_cast<double>(outage.switches.size() + outage.cut_off.size());
  outage.facts = &facts;
  finding.detail = std::move(outage);
  return finding;
}

}  // namespace

bool leads_to_lost_switch(const Facts& facts, PortRef port) {
  const PortRef far = facts.lost_peer(port);
  return facts.sweep.whole && far && far.node()->is_switch() && !facts.present(far.node());
}

Findings lost_switch_findings(const Facts& facts, const Rule& rule, const std::vector<PortRef>& ports) {
  constexpr size_t most_separate_outages = 4;
  std::map<NodeRef, std::vector<PortRef>> unclaimed;
  for (const PortRef port : ports) unclaimed[facts.lost_peer(port).node()].push_back(port);
  std::vector<LostSwitches> outages;
  std::set<NodeRef> seen;
  while (!unclaimed.empty()) extend(outages.emplace_back(), facts, unclaimed.begin()->first, unclaimed, seen);
  std::erase_if(outages, [&](const LostSwitches& outage) { return !touches_selection(facts, outage); });

  // Many switches that vanish at once have one cause, even if no cable joined them.
  if (outages.size() > most_separate_outages) {
    LostSwitches all;
    for (const LostSwitches& outage : outages) {
      all.switches.insert(all.switches.end(), outage.switches.begin(), outage.switches.end());
      all.broken.insert(all.broken.end(), outage.broken.begin(), outage.broken.end());
      all.cut_off.insert(all.cut_off.end(), outage.cut_off.begin(), outage.cut_off.end());
    }
    outages = {all};
  }
  Findings findings;
  for (LostSwitches& outage : outages) findings.push_back(outage_finding(facts, rule, std::move(outage)));
  return findings;
}

bool is_seen_from_outside(const Finding& finding) {
  const auto* lost = finding.detail_if<LostSwitches>();
  if (lost == nullptr) return true;
  const auto left = std::ranges::count_if(lost->facts->sweep.topology->nodes(), [&](NodeRef node) {
    return node.port_count() == 0 || node.first_port()->subnet == lost->broken[0]->subnet;
  });
  return std::ssize(lost->switches) + std::ssize(lost->cut_off) <= left;
}

Sentences word_lost_switches(const LostSwitches& lost, std::string_view what) {
  const size_t cables = lost.broken.size();
  const bool is_one = lost.switches.size() == 1;
  const std::string subject = !is_one       ? counted(lost.switches.size(), "switch")
                              : cables == 1 ? "The switch beyond it"
                                            : "The switch";
  std::string evidence = fmt::format("{} {} on {}.", subject, what, counted(cables, "cable"));
  if (!lost.cut_off.empty()) {
    evidence += fmt::format(" Cut off behind {}: {}, such as {}.", is_one ? "it" : "them",
                            counted(lost.cut_off.size(), "node"), node_text(lost.cut_off[0]));
  }
  return {evidence,
          cables == 1
              ? "It has only this cable, so the fault may be in the cable or in the switch. Check both."
              : ""};
}

}  // namespace rdmakit
