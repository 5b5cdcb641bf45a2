#include "rules/fabric/exposure.hpp"

#include <map>
#include <utility>

#include "analysis/routes/all_routes.hpp"
#include "rules/fabric/route_faults.hpp"

namespace rdmakit {
namespace {

using FindingIndexes = std::vector<size_t>;

/// A broken route never reaches the destination that its finding names.
bool names_destinations(const Finding& finding) {
  return finding.rule->cause == Cause::broken_route;
}

/// A detour is on the way to its places, and the subnet manager is on no way at all.
bool has_exposure(const Finding& finding) {
  const Rule& rule = *finding.rule;
  const bool is_detour =
      rule.kind == FindingKind::routing && rule.members_are_victims && !names_destinations(finding);
  return (!finding.ends.empty() || finding.has_members()) && rule.kind != FindingKind::subnet_manager &&
         !is_detour;
}

std::map<std::pair<const Rule*, PortKey>, size_t> findings_by_destination(const Findings& findings) {
  std::map<std::pair<const Rule*, PortKey>, size_t> by_destination;
  for (size_t index = 0; index < findings.size(); ++index) {
    if (!names_destinations(findings[index])) continue;
    for (const Place& destination : cover_by_members(findings[index]).places)
      by_destination[{findings[index].rule, port_key_of(destination)}] = index;
  }
  return by_destination;
}

/// By port id: the findings that a packet meets when it leaves by that port.
std::vector<FindingIndexes> findings_by_port(const Findings& findings, const Sweep& sweep) {
  std::vector<FindingIndexes> by_port(sweep.topology->port_count());
  for (size_t index = 0; index < findings.size(); ++index) {
    const auto mark = [&](PortRef port) {
      if (!port) return;
      FindingIndexes& marks = by_port[index_of(port.id())];
      if (marks.empty() || marks.back() != index) marks.push_back(index);
    };
    const auto mark_ends = [&](const Places& ends) {
      for (const Place& end : ends) {
        const NodeRef node = sweep.node_of(end);
        if (!node) continue;
        for (const PortRef port : end.port() ? std::vector{node.port(port_number_of(end))} : node.ports()) {
          mark(port);
          if (port) mark(port.peer());
        }
      }
    };
    const Finding& finding = findings[index];
    if (names_destinations(finding)) continue;
    mark_ends(finding.ends);
    if (finding.rule->members_are_victims) continue;
    for (const Places* member : finding.all_members()) mark_ends(*member);
  }
  return by_port;
}

/// Numbers the sets of findings that routes meet, since millions of routes meet few sets. The empty one is 0.
class FindingSets {
 public:
  FindingSets() { id_of({}); }

  size_t id_of(FindingIndexes set) {
    const auto [entry, is_new] = ids_.try_emplace(std::move(set), sets_.size());
    if (is_new) sets_.emplace_back(&entry->first, 0);
    return entry->second;
  }
  size_t both(size_t a, size_t b) {
    if (a == 0 || b == 0 || a == b) return std::max(a, b);
    const auto [entry, is_new] = unions_.try_emplace(uint64_t{a} << 32 | b);
    if (!is_new) return entry->second;
    FindingIndexes all;
    std::ranges::set_union(*sets_[a].first, *sets_[b].first, std::back_inserter(all));
    return entry->second = id_of(std::move(all));
  }
  void add_weight(size_t set, double weight) { sets_[set].second += weight; }
  std::vector<double> weights_by_finding(size_t findings) const {
    std::vector<double> weights(findings);
    for (const auto& [set, weight] : sets_) {
      for (const size_t index : *set) weights[index] += weight;
    }
    return weights;
  }

 private:
  std::map<FindingIndexes, size_t> ids_;
  std::vector<std::pair<const FindingIndexes*, double>> sets_;
  std::unordered_map<uint64_t, size_t> unions_;
};

/// Splits the neighbours further, so that all of a group meet the same findings on their own cables.
std::vector<Neighbours> senders_alike(const Endpoints& job, const std::vector<size_t>& by_port) {
  std::vector<Neighbours> groups;
  for (const Neighbours& neighbours : group_by_switch(job)) {
    std::map<size_t, std::vector<const Endpoint*>> parts;
    for (const Endpoint* member : neighbours.members)
      parts[by_port[index_of(member->port.id())]].push_back(member);
    for (auto& [marks, part] : parts) groups.push_back({std::move(part), neighbours.first_switch});
  }
  return groups;
}

}  // namespace

void add_exposure(Findings& findings, const Sweep& sweep) {
  if (!sweep.tables || sweep.job.empty() || findings.empty()) return;
  FindingSets sets;
  std::vector<size_t> by_port;
  for (FindingIndexes& met : findings_by_port(findings, sweep)) by_port.push_back(sets.id_of(std::move(met)));
  const auto by_destination = findings_by_destination(findings);
  const std::vector<Neighbours> groups = senders_alike(sweep.job, by_port);
  std::vector<const Endpoint*> receivers;
  for (const Endpoint& receiver : sweep.job) receivers.push_back(&receiver);

  std::vector<size_t> met_from(sweep.topology->node_count());
  double pairs = 0;
  bool all_are_known = true;
  Trace trace;
  const auto met_on_own_way = [&](const RoutesToLid& to, const Endpoint& sender) {
    follow_route(*sweep.tables, sender, to.receiver, to.lid, trace);
    const PortRef end = to.receiver.port;
    const auto own = by_destination.find({rule_broken_by(trace), {end.node()->guid, end->number}});
    size_t met = own != by_destination.end() ? sets.id_of({own->second}) : 0;
    for (const PortRef hop : trace.hops) met = sets.both(met, by_port[index_of(hop.id())]);
    return met;
  };
  for_each_lid(
      sweep, receivers, [&](const Endpoint&) -> const auto& { return groups; },
      [&](const RoutesToLid& to) {
        for (const RouteTree::Hop& hop : to.tree.hops()) {
          if (breaks_route(hop.outcome)) continue;
          met_from[index_of(hop.node)] = sets.both(hop.exit ? by_port[index_of(*hop.exit)] : 0,
                                                   hop.next ? met_from[index_of(*hop.next)] : 0);
        }
        for (const Routes& routes : to.routes) {
          // The routes to a port's LIDs share its pair's weight.
          const double weight =
              static_cast<double>(routes.count) / static_cast<double>(to.receiver.lids.size());
          pairs += weight;
          all_are_known = all_are_known && routes.outcome != Outcome::unread;
          const NodeRef first = routes.senders->first_switch;
          sets.add_weight(
              breaks_route(routes.outcome) || !first
                  ? met_on_own_way(to, *routes.sender)
                  : sets.both(by_port[index_of(routes.sender->port.id())], met_from[index_of(first.id())]),
              weight);
        }
      });
  const std::vector<double> crossing = sets.weights_by_finding(findings.size());
  for (size_t index = 0; pairs > 0 && index < findings.size(); ++index) {
    if (has_exposure(findings[index]) && (all_are_known || crossing[index] > 0))
      findings[index].exposure = crossing[index] / pairs;
  }
}

}  // namespace rdmakit
