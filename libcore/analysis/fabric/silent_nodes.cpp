#include <set>

#include "analysis/fabric/lost_switches.hpp"
#include "model/fabric/hosts.hpp"

namespace rdmakit {
namespace {

/// What a port probably leads to.
enum class Use { unknown, host, switch_ };

Use use_of(PortRef port) {
  const PortRef peer = port ? port.peer() : PortRef();
  if (!peer || is_aggregation_node(*peer.node())) return Use::unknown;
  return peer.node()->is_switch() ? Use::switch_ : Use::host;
}

/// Sites cable their switches alike, and keep hosts and uplinks in blocks of ports.
class PortUses {
 public:
  explicit PortUses(const Topology& topology) {
    for (const NodeRef node : topology.nodes()) {
      const auto ports = node.ports();
      if (std::none_of(ports.begin(), ports.end(), [](PortRef port) { return use_of(port) == Use::host; }))
        continue;
      leaves_.insert(node);
      for (const PortRef port : ports) {
        if (use_of(port) != Use::unknown) on_leaves_[port->number].insert(use_of(port));
      }
    }
  }

  Use guess(PortRef silent) const {
    const auto same_number = on_leaves_.find(silent->number);
    const bool all_alike = same_number != on_leaves_.end() && same_number->second.size() == 1;
    // A switch with no host that answers is a spine, unless all of its hosts are silent.
    if (!leaves_.contains(silent.node())) return Use::switch_;
    if (all_alike) return *same_number->second.begin();
    Use below = Use::unknown;
    for (const PortRef port : silent.node().ports()) {
      if (use_of(port) == Use::unknown) continue;
      if (port->number > silent->number)
        return below == Use::unknown || below == use_of(port) ? use_of(port) : Use::unknown;
      below = use_of(port);
    }
    return below;
  }

 private:
  std::set<NodeRef> leaves_;
  std::map<PortNumber, std::set<Use>> on_leaves_;
};

/// Silent ports that no finding has claimed yet, by their switch.
using SilentPorts = std::map<NodeRef, std::vector<PortRef>>;

/// A node that is cabled like a known one lands on the same switches. `model` is the known one's far ends.
/// Returns a silent port beside each of them, or nothing if one has none that `fits`.
template <class Fits>
std::vector<PortRef> ports_beside(const std::vector<PortRef>& model, const SilentPorts& silent,
                                  const Fits& fits) {
  std::vector<PortRef> found;
  std::set<NodeRef> switches;
  for (const PortRef known : model) {
    const auto candidates = silent.find(known.node());
    if (candidates == silent.end()) return {};
    const auto distance = [&](PortRef port) { return std::abs(port->number - known->number); };
    PortRef nearest;
    for (const PortRef port : candidates->second) {
      const bool is_free = std::count(found.begin(), found.end(), port) == 0 && fits(port, known, found);
      if (is_free && (!nearest || distance(port) < distance(nearest))) nearest = port;
    }
    if (!nearest) return {};
    found.push_back(nearest);
    switches.insert(nearest.node());
  }
  return switches.size() >= 2 ? found : std::vector<PortRef>();
}

std::vector<PortRef> far_switch_ports(const std::vector<PortRef>& ports) {
  std::vector<PortRef> far_ends;
  for (const PortRef port : ports) {
    if (use_of(port) == Use::switch_) far_ends.push_back(port.peer());
  }
  return far_ends;
}

FabricFinding claim(FabricRule rule, std::vector<PortRef> ports, SilentPorts& silent) {
  sort_as_listed(ports);
  FabricFinding finding(rule, Severity::critical, {ports[0]});
  for (const PortRef port : ports) {
    std::erase(silent[port.node()], port);
    finding.members.push_back({port});
  }
  finding.measure(ports[0], "cables", ports.size()).weight = static_cast<double>(ports.size());
  return finding;
}

/// Without an expected cabling, only the pattern of the silent ports tells that they are one node.
void claim_by_pattern(const Facts& facts, SilentPorts& silent, FabricFindings& findings) {
  const PortUses uses(*facts.sweep.topology);
  for (const NodeRef node : facts.sweep.topology->nodes()) {
    const auto model = node->is_switch() ? far_switch_ports(node.ports()) : std::vector<PortRef>();
    const auto fits = [&](PortRef port, PortRef, const auto&) { return uses.guess(port) != Use::host; };
    for (std::vector<PortRef> ports; !(ports = ports_beside(model, silent, fits)).empty();) {
      const bool is_sure = std::any_of(ports.begin(), ports.end(),
                                       [&](PortRef port) { return uses.guess(port) == Use::switch_; });
      findings.push_back(
          claim(is_sure ? FabricRule::silent_switch : FabricRule::silent_ports, ports, silent));
    }
  }
  for (const NodeRef node : facts.sweep.topology->nodes()) {
    const auto model = node->is_switch() ? std::vector<PortRef>() : far_switch_ports(facts.rails_of(node));
    // The rails of a host are the same number of ports away from another host's. Unrelated hosts' are not.
    const auto fits = [&](PortRef port, PortRef known, const std::vector<PortRef>& found) {
      return uses.guess(port) != Use::switch_ &&
             (found.empty() || port->number - known->number == found[0]->number - model[0]->number);
    };
    for (std::vector<PortRef> ports; !(ports = ports_beside(model, silent, fits)).empty();) {
      findings.push_back(claim(FabricRule::silent_ports, ports, silent));
      findings.back().sign = Sign::like_a_host;
    }
  }
}

}  // namespace

FabricFindings find_silent_nodes(const Facts& facts) {
  FabricFindings findings;
  std::vector<PortRef> to_lost_switches;
  SilentPorts unnamed;
  std::set<FabricEnd::Identity> named;
  // While names are being looked for, the silent nodes are suspects, and the search has its own finding.
  const bool is_searching = facts.sweep.has_gap(GapKind::not_found);
  for (const Gap& gap : facts.sweep.gaps) {
    if (gap.kind != GapKind::silent_neighbor) continue;
    const PortRef port = facts.sweep.port_of(gap);
    if (!port) {
      findings.emplace_back(FabricRule::silent_node, Severity::critical, facts.place_of(gap)).gap = &gap;
    } else if (leads_to_lost_switch(facts, port)) {
      to_lost_switches.push_back(port);
    } else if (facts.lost_peer(port)) {
      const FabricEnds place = facts.place_of(gap);
      if (facts.concerns(port) && named.insert(place[0].identity()).second)
        findings.emplace_back(FabricRule::silent_node, Severity::critical, place).related = {
            facts.lost_peer(port).node()};
    } else if (gap.elsewhere) {
      findings.emplace_back(FabricRule::silent_elsewhere, Severity::info, FabricEnds{port});
    } else if (!is_searching || facts.sweep.selected.contains(port)) {
      unnamed[port.node()].push_back(port);
    }
  }
  const FabricFindings switches = lost_switch_findings(facts, FabricRule::silent_switch, to_lost_switches);
  findings.insert(findings.end(), switches.begin(), switches.end());
  if (unnamed.size() >= 2) claim_by_pattern(facts, unnamed, findings);
  std::vector<PortRef> left;
  for (const auto& [node, ports] : unnamed) left.insert(left.end(), ports.begin(), ports.end());
  sort_as_listed(left);
  for (const PortRef port : left)
    findings.emplace_back(FabricRule::silent_node, Severity::critical, FabricEnds{port});
  return findings;
}

}  // namespace rdmakit
