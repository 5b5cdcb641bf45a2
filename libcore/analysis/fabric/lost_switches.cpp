#include "analysis/fabric/lost_switches.hpp"

#include <set>

namespace rdmakit {
namespace {

/// Switches that vanished together, in the expected cabling.
struct Outage {
  std::vector<NodeRef> switches;  ///< Those that have a cable to what is left.
  std::vector<PortRef> broken;    ///< The sweep's ports at those cables.
  std::vector<NodeRef> cut_off;
};

/// Adds `first` and every absent node that was reached through it. `unclaimed` has the broken cables by the
/// switch that they should lead to.
void extend(Outage& outage, const Facts& facts, NodeRef first,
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

bool touches_selection(const Facts& facts, const Outage& outage) {
  const auto is_selected = [&](NodeRef node) {
    return facts.check.expected_cabling()->selected.contains_any(node.ports());
  };
  return std::any_of(outage.switches.begin(), outage.switches.end(), is_selected) ||
         std::any_of(outage.cut_off.begin(), outage.cut_off.end(), is_selected) ||
         facts.sweep.selected.contains_any(outage.broken);
}

FabricFinding outage_finding(const Facts& facts, FabricRule rule, Outage outage) {
  for (auto* nodes : {&outage.switches, &outage.cut_off}) sort_as_listed(*nodes);
  // Across a single cable, a dead switch looks like a dead cable.
  FabricFinding finding(rule, Severity::critical,
                        outage.broken.size() == 1
                            ? facts.place_of(link_of(outage.broken[0]))
                            : FabricEnds(outage.switches.begin(), outage.switches.end()));
  finding.related = {outage.switches.begin(), outage.switches.end()};
  finding.measure(outage.switches[0], "cables", outage.broken.size());
  finding.measure(outage.switches[0], "nodes_cut_off", outage.cut_off.size());
  for (const PortRef port : outage.broken) finding.members.push_back(facts.place_of(link_of(port)));
  for (const NodeRef node : outage.cut_off) finding.members.push_back({node});
  finding.weight = static_cast<double>(outage.switches.size() + outage.cut_off.size());
  return finding;
}

}  // namespace

bool leads_to_lost_switch(const Facts& facts, PortRef port) {
  const PortRef far = facts.lost_peer(port);
  return facts.sweep.whole && far && far.node()->is_switch() && !facts.present(far.node());
}

FabricFindings lost_switch_findings(const Facts& facts, FabricRule rule, const std::vector<PortRef>& ports) {
  constexpr size_t most_separate_outages = 4;
  std::map<NodeRef, std::vector<PortRef>> unclaimed;
  for (const PortRef port : ports) unclaimed[facts.lost_peer(port).node()].push_back(port);
  std::vector<Outage> outages;
  std::set<NodeRef> seen;
  while (!unclaimed.empty()) extend(outages.emplace_back(), facts, unclaimed.begin()->first, unclaimed, seen);
  std::erase_if(outages, [&](const Outage& outage) { return !touches_selection(facts, outage); });

  // Many switches that vanish at once have one cause, even if no cable joined them.
  if (outages.size() > most_separate_outages) {
    Outage all;
    for (const Outage& outage : outages) {
      all.switches.insert(all.switches.end(), outage.switches.begin(), outage.switches.end());
      all.broken.insert(all.broken.end(), outage.broken.begin(), outage.broken.end());
      all.cut_off.insert(all.cut_off.end(), outage.cut_off.begin(), outage.cut_off.end());
    }
    outages = {all};
  }
  FabricFindings findings;
  for (Outage& outage : outages) findings.push_back(outage_finding(facts, rule, std::move(outage)));
  return findings;
}

}  // namespace rdmakit
