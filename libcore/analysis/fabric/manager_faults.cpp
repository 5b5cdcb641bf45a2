#include <set>
#include <utility>

#include "analysis/fabric/facts.hpp"

namespace rdmakit {
namespace {

FabricEnds ends_of_managers(const Sweep& sweep, const SubnetManagers& managers) {
  FabricEnds ends;
  for (const SubnetManager& manager : managers) {
    const NodeRef node = sweep.topology->find_node(manager.guid);
    if (!node) continue;
    const PortRef port = node->is_switch() ? PortRef() : node.port(manager.port.value_or(0));
    ends.push_back(port ? FabricEnd(port) : node);
  }
  return ends;
}

FabricFinding about_managers(const Sweep& sweep, FabricRule rule, Severity severity,
                             SubnetManagers managers) {
  FabricFinding finding(rule, severity, ends_of_managers(sweep, managers));
  for (const SubnetManager& manager : managers) {
    const FabricEnds place = ends_of_managers(sweep, {manager});
    const FabricEnd at = place.empty() ? whole_fabric() : place[0];
    if (manager.lid) finding.measure(at, "lid", manager.lid);
    if (manager.priority) finding.measure(at, "priority", manager.priority);
  }
  finding.managers = std::move(managers);
  return finding;
}

/// A switch counts once.
std::vector<Endpoint> active_followers(const Sweep& sweep) {
  std::vector<Endpoint> followers;
  std::set<NodeRef> switches;
  for (const PortRef port : listed_ports(sweep)) {
    if (port->state != PortState::active || !port->master_lid) continue;
    if (!port.node()->is_switch() || switches.insert(port.node()).second) followers.emplace_back(port);
  }
  return followers;
}

FabricFinding missing_master(const Sweep& sweep) {
  SubnetManagers successors = *sweep.managers;
  std::erase_if(successors, [](const SubnetManager& each) { return each.state == ManagerState::inactive; });
  FabricFinding finding(FabricRule::no_manager, successors.empty() ? Severity::critical : Severity::warning,
                        {});
  finding.measure(whole_fabric(), "masters", 0, 1);
  finding.managers = std::move(successors);
  const auto followers = sweep.cabling_is_cached ? std::vector<Endpoint>() : active_followers(sweep);
  if (followers.empty()) return finding;
  const auto ports = sweep.topology->ports();
  const auto former = std::find_if(ports.begin(), ports.end(),
                                   [&](PortRef port) { return port->lid == followers[0].port->master_lid; });
  if (former != ports.end()) {
    finding.related = {end_of(Endpoint(*former))};
  } else if (sweep.has_gap(GapKind::silent_neighbor) || sweep.has_gap(GapKind::node_query)) {
    finding.sign = Sign::out_of_reach;
    finding.severity = Severity::warning;
    finding.measure(whole_fabric(), "lid", followers[0].port->master_lid);
  }
  return finding;
}

void add_strays(const Sweep& sweep, const SubnetManager& master, FabricFindings& findings) {
  // A cache's adapters are not asked again.
  if (!master.lid || sweep.cabling_is_cached) return;
  FabricFinding finding(FabricRule::other_master, Severity::warning, {});
  for (const Endpoint& follower : active_followers(sweep)) {
    if (follower.port->master_lid == master.lid) continue;
    finding.members.push_back({end_of(follower)});
    finding.measure(end_of(follower), "sm_lid", follower.port->master_lid, master.lid);
  }
  if (finding.members.empty()) return;
  if (finding.members.size() == 1) finding.ends = std::exchange(finding.members, {})[0];
  finding.managers = {master};
  findings.push_back(std::move(finding));
}

void add_failover(const Facts& facts, const SubnetManager& master, FabricFindings& findings) {
  const auto former =
      masters_among(facts.check.baseline != nullptr ? facts.check.baseline->managers : std::nullopt);
  // A master whose node was not found is known only by its port's GUID, which the baseline does not give.
  const auto is_same = [&](const SubnetManager& each) {
    return each.port && master.port ? each.has_place_of(master) : each.lid == master.lid;
  };
  if (former.empty() || std::any_of(former.begin(), former.end(), is_same)) return;
  findings.push_back(about_managers(facts.sweep, FabricRule::manager_failover, Severity::warning, {master}));
  findings.back().managers.push_back(former[0]);
}

}  // namespace

FabricFindings find_manager_faults(const Facts& facts) {
  const Sweep& sweep = facts.sweep;
  if (!sweep.managers) return {};
  FabricFindings findings;
  const SubnetManagers masters = masters_among(sweep.managers);
  SubnetManagers silent = *sweep.managers;
  std::erase_if(silent, [](const SubnetManager& each) { return each.state.has_value(); });
  if (!silent.empty()) {
    findings.push_back(about_managers(sweep, FabricRule::silent_manager,
                                      masters.empty() ? Severity::critical : Severity::warning, silent));
  } else if (masters.empty()) {
    findings.push_back(missing_master(sweep));
  }
  if (masters.size() > 1) {
    findings.push_back(about_managers(sweep, FabricRule::two_masters, Severity::critical, masters));
  } else if (masters.size() == 1) {
    add_failover(facts, masters[0], findings);
    add_strays(sweep, masters[0], findings);
  }
  return findings;
}

}  // namespace rdmakit
