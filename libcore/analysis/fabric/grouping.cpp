#include <list>
#include <map>

#include "analysis/fabric/check.hpp"
#include "model/fabric/hosts.hpp"

namespace rdmakit {
namespace {

using enum FabricRule;
using Pile = std::list<FabricFinding>;

/// More findings of one rule than this are a flood, with one cause.
constexpr size_t most_separate = 16;

bool is_any(const FabricFinding& finding, std::initializer_list<FabricRule> rules) {
  return std::any_of(rules.begin(), rules.end(), [&](FabricRule rule) { return finding.is(rule); });
}

void add_measurements(FabricFinding& cause, const FabricFinding& effect) {
  cause.measurements.insert(cause.measurements.end(), effect.measurements.begin(), effect.measurements.end());
}

/// The part is left empty.
void add_member(FabricFinding& group, FabricFinding& part) {
  std::ranges::move(part.measurements, std::back_inserter(group.measurements));
  if (part.members.empty()) group.members.push_back(std::move(part.ends));
  std::ranges::move(part.members, std::back_inserter(group.members));
}

void add_related(FabricFinding& group, const FabricEnd& end) {
  const auto is_same = [&](const FabricEnd& other) { return other.identity() == end.identity(); };
  if (std::none_of(group.related.begin(), group.related.end(), is_same)) group.related.push_back(end);
}

/// Removes each finding for which `take` returns true. `take` has joined it to another.
template <class Take>
void take_each(Pile& pile, const Take& take) {
  for (auto finding = pile.begin(); finding != pile.end();)
    finding = take(*finding) ? pile.erase(finding) : std::next(finding);
}

/// Joins the findings that have the same key, where `is_enough` says so of their number. `key_of` gives
/// nothing for one that stays alone, and `ends_for` the ends of a group.
template <class KeyOf, class IsEnough, class EndsFor>
void join_by_key(Pile& pile, const KeyOf& key_of, const IsEnough& is_enough, const EndsFor& ends_for) {
  using Key = typename std::invoke_result_t<KeyOf, FabricFinding>::value_type;
  using Part = std::pair<std::pair<Severity, double>, Pile::iterator>;
  std::map<std::tuple<const Rule*, std::optional<std::string>, Key>, std::vector<Part>> groups;
  for (auto finding = pile.begin(); finding != pile.end(); ++finding) {
    if (const auto key = key_of(*finding))
      groups[{finding->rule, finding->acknowledged, *key}].emplace_back(
          std::pair(finding->severity, finding->weight), finding);
  }
  for (auto& [full_key, parts] : groups) {
    const Key& key = std::get<2>(full_key);
    if (!is_enough(key, parts.size())) continue;
    size_t measurements = 0;
    for (const auto& [rank, part] : parts) measurements += part->measurements.size();
    std::ranges::stable_sort(parts, std::greater(), &Part::first);
    FabricFinding group = *parts[0].second;
    group.ends = ends_for(key, group);
    group.measurements.clear();
    group.members.clear();
    group.measurements.reserve(measurements);
    for (const auto& [rank, part] : parts) {
      add_member(group, *part);
      if (part->is(switch_restart)) add_related(group, part->related[0]);
      if (part != parts[0].second) pile.erase(part);
    }
    *parts[0].second = std::move(group);
  }
}

/// All findings that pass `wanted` become one for each rule, with no place of its own.
template <class Wanted>
void join_all(Pile& pile, size_t fewest, const Wanted& wanted) {
  join_by_key(
      pile, [&](const FabricFinding& finding) { return wanted(finding) ? std::optional(0) : std::nullopt; },
      [fewest](int, size_t count) { return count >= fewest; },
      [](int, const FabricFinding&) { return FabricEnds(); });
}

/// When the sweep loses enough queries for some to fail by chance, silence proves nothing.
void blame_lossy_path(Pile& pile) {
  const auto lossy =
      std::find_if(pile.begin(), pile.end(), [](const FabricFinding& f) { return f.is(lossy_management); });
  if (lossy == pile.end() || lossy->measured("failures_by_chance").number() < 0.01) return;
  take_each(pile, [&](FabricFinding& finding) {
    const bool on_few_cables =
        is_any(finding, {silent_switch, silent_ports}) && finding.measured("cables").number() < 3;
    if (finding.acknowledged ||
        (!is_any(finding, {silent_node, unread_node, node_not_found, silent_manager}) && !on_few_cables))
      return false;
    add_member(*lossy, finding);
    lossy->severity = Severity::warning;
    return true;
  });
}

/// Other findings on a lost cable join it: errors before the loss tell a dying cable from a host
/// that was switched off. The cables of a lost switch keep their own faults.
void join_effects_of_lost_links(Pile& pile) {
  std::map<FabricEnd::Identity, FabricFinding*> lost_cables;
  std::map<FabricEnd::Identity, FabricFinding*> cables_of_outages;
  std::map<const Rule*, std::vector<FabricFinding*>> losses;
  for (FabricFinding& finding : pile) {
    if (finding.rule->kind > FindingKind::missing) continue;
    losses[finding.rule].push_back(&finding);
    if (!is_any(finding, {switch_down, silent_switch, silent_ports})) continue;
    for (const FabricEnds& member : finding.members)
      cables_of_outages.emplace(member[0].identity(), &finding);
  }
  if (losses.empty()) return;
  for (const FabricRule rule : {link_lost_in_sweep, silent_node, cable_down, host_down, no_link}) {
    for (FabricFinding* finding : losses[describe(rule)]) {
      for (const FabricEnd& end : finding->ends) lost_cables.emplace(end.identity(), finding);
    }
  }
  take_each(pile, [&](const FabricFinding& finding) {
    if (finding.ends.empty() || finding.rule->kind == FindingKind::subnet_manager ||
        finding.rule->kind == FindingKind::routing ||
        is_any(finding, {switch_down, silent_switch, silent_ports, duplicate_guid, duplicate_lid,
                         congestion_root, hot_module, rail}))
      return false;
    const auto cable = lost_cables.find(finding.ends[0].identity());
    if (cable != lost_cables.end() && cable->second != &finding &&
        (finding.severity == Severity::info || !cable->second->acknowledged)) {
      FabricFinding& cause = *cable->second;
      // The findings that lost_cables points to must stay.
      if (std::any_of(finding.ends.begin(), finding.ends.end(), [&](const FabricEnd& end) {
            return lost_cables.contains(end.identity()) && lost_cables.at(end.identity()) == &finding;
          }))
        return false;
      add_measurements(cause, finding);
      if (is_any(finding, {bit_errors, link_flap}) && finding.severity > Severity::info) {
        cause.sign = Sign::damaged;
        cause.severity = std::max(cause.severity, finding.severity);
      }
      return true;
    }
    const auto outage = cables_of_outages.find(finding.ends[0].identity());
    const bool is_effect = finding.severity == Severity::info || is_any(finding, {discards, link_not_active});
    if (outage == cables_of_outages.end() || !is_effect || finding.is(bit_errors)) return false;
    add_measurements(*outage->second, finding);
    return true;
  });
}

/// The lost cables of a node that the expected cabling knows say more than its name.
void join_absent_names(Pile& pile) {
  const auto lost = std::find_if(pile.begin(), pile.end(), [](const FabricFinding& f) {
    return is_any(f, {switch_down, silent_switch, silent_node, cable_down, host_down});
  });
  take_each(pile, [&](const FabricFinding& finding) {
    if (lost == pile.end() || !finding.is(node_not_found) || finding.sign != Sign::earlier) return false;
    lost->measure(finding.ends[0], "nodes_not_found", 1);
    return true;
  });
  join_by_key(
      pile, [](const FabricFinding& f) { return f.is(node_not_found) ? std::optional(0) : std::nullopt; },
      [](int, size_t count) { return count > 1; },
      [](int, const FabricFinding& first) { return first.ends; });
}

/// The ports that only pass damaged packets on are not at fault, so they are not listed as members.
void join_echoes(Pile& pile) {
  const auto is_damage = [](const FabricFinding& f) { return f.is(bit_errors) || f.sign == Sign::damaged; };
  const auto worst =
      std::max_element(pile.begin(), pile.end(), [&](const FabricFinding& a, const FabricFinding& b) {
        return std::tuple(is_damage(a), a.severity, a.weight) <
               std::tuple(is_damage(b), b.severity, b.weight);
      });
  if (worst == pile.end() || !is_damage(*worst)) return;
  take_each(pile, [&](const FabricFinding& finding) {
    if (!finding.is(damage_elsewhere) || finding.severity > Severity::info) return false;
    add_measurements(*worst, finding);
    return true;
  });
}

/// Links wait in Init, and ports follow the old master, until a working master has come round to them.
void join_effects_of_managers(Pile& pile) {
  const auto cause = std::find_if(pile.begin(), pile.end(), [](const FabricFinding& f) {
    return is_any(f, {no_manager, two_masters, manager_failover}) ||
           (f.is(silent_manager) && f.severity == Severity::critical);
  });
  if (cause == pile.end() || cause->acknowledged) return;
  take_each(pile, [&](FabricFinding& finding) {
    if (finding.acknowledged) return false;
    const bool is_old_master = cause->is(manager_failover) && finding.is(silent_manager) &&
                               finding.managers.size() == 1 &&
                               finding.managers[0].has_place_of(cause->managers[1]);
    if (is_old_master) cause->managers[1] = finding.managers[0];
    if (!is_old_master && !is_any(finding, {link_not_active, no_lid, other_master})) return false;
    is_old_master ? add_measurements(*cause, finding) : add_member(*cause, finding);
    return true;
  });
}

/// Counters are fetched by LID, so a node that the routes do not reach gives none.
void join_effects_of_broken_routes(Pile& pile) {
  FabricFinding* dead_end = nullptr;
  std::map<NodeRef, FabricFinding*> unreached;
  for (FabricFinding& finding : pile) {
    if (finding.acknowledged || !is_any(finding, {route_loop, route_hole, route_dead_end})) continue;
    if (finding.is(route_dead_end)) dead_end = &finding;
    if (finding.members.empty()) unreached.emplace(finding.ends[0].node, &finding);
    for (const FabricEnds& member : finding.members) unreached.emplace(member[0].node, &finding);
  }
  take_each(pile, [&](const FabricFinding& finding) {
    if (!finding.is(unread_node) || finding.acknowledged || finding.ends.empty()) return false;
    const auto own = unreached.find(finding.ends.back().node);
    // A lost link breaks the way back for replies too.
    FabricFinding* cause = own != unreached.end() ? own->second : dead_end;
    if (cause != nullptr) cause->measure(finding.ends.back(), "nodes_unread", 1);
    return cause != nullptr;
  });
}

void join_by_host(Pile& pile) {
  const auto host_of_finding = [](const FabricFinding& f) -> std::optional<std::string> {
    if (!is_any(f, {host_down, silent_node, unread_node, link_lost_in_sweep}) || f.sign == Sign::damaged ||
        f.ends.size() != 2)
      return std::nullopt;
    return certain_host_of(*f.ends[1].node);
  };
  join_by_key(
      pile, host_of_finding, [](const std::string&, size_t count) { return count > 1; },
      [](const std::string&, const FabricFinding& first) { return first.ends; });
}

void join_by_switch(Pile& pile) {
  const auto whole_switch = [](NodeRef node, const FabricFinding&) { return FabricEnds{node}; };
  join_by_key(
      pile,
      [](const FabricFinding& f) {
        return f.is(switch_restart) && !f.measurements[0].is_total ? std::optional(f.related[0].node)
                                                                   : std::nullopt;
      },
      [](NodeRef, size_t) { return true; }, whole_switch);
  const auto nearly_all_cables = [](NodeRef node, size_t count) {
    const auto ports = node.ports();
    const auto cables = std::count_if(ports.begin(), ports.end(),
                                      [](PortRef port) { return static_cast<bool>(port.peer()); });
    return count >= 4 && count * 10 >= static_cast<size_t>(cables) * 9;
  };
  std::map<NodeRef, size_t> inactive;
  const auto is_inactive_link = [](const FabricFinding& f) {
    return f.is(link_not_active) && f.members.empty();
  };
  for (const FabricFinding& finding : pile) {
    for (const FabricEnd& end : is_inactive_link(finding) ? finding.ends : FabricEnds()) ++inactive[end.node];
  }
  const auto inactive_switch = [&](const FabricFinding& f) -> std::optional<NodeRef> {
    for (const FabricEnd& end : is_inactive_link(f) ? f.ends : FabricEnds()) {
      if (nearly_all_cables(end.node, inactive[end.node])) return end.node;
    }
    return std::nullopt;
  };
  join_by_key(
      pile, inactive_switch, [](NodeRef, size_t) { return true; }, whole_switch);
}

void join_by_hardware(Pile& pile) {
  join_by_key(
      pile,
      [](const FabricFinding& f) { return f.is(hot_module) ? std::optional(f.ends[0].node) : std::nullopt; },
      [](NodeRef, size_t count) { return count >= 4; },
      [](NodeRef node, const FabricFinding&) { return FabricEnds{node}; });
  join_by_key(
      pile,
      [](const FabricFinding& f) {
        return f.is(odd_firmware)
                   ? std::optional(std::pair(f.measured("psid").text(), f.measured("firmware").text()))
                   : std::nullopt;
      },
      [](const auto&, size_t count) { return count > 1; },
      [](const auto&, const FabricFinding&) { return FabricEnds(); });
}

void join_floods(Pile& pile) {
  // Routes may still lead into a lost switch, or a lost cable between switches.
  const bool routes_are_suspect = std::any_of(pile.begin(), pile.end(), [](const FabricFinding& f) {
    const bool between_switches = f.ends.size() == 2 && f.ends[1].node->is_switch();
    return is_any(f, {switch_down, silent_switch, route_loop, route_hole}) ||
           (f.is(silent_ports) && f.sign == Sign::none) ||
           (between_switches && is_any(f, {cable_down, silent_node, link_lost_in_sweep}));
  });
  join_all(pile, (routes_are_suspect ? 2 : most_separate) + 1,
           [](const FabricFinding& f) { return f.is(unread_node); });
  for (FabricFinding& finding : pile) {
    if (!finding.is(unread_node)) continue;
    if (routes_are_suspect) finding.sign = Sign::lost_route;
    if (!routes_are_suspect && finding.members.size() > most_separate && !finding.acknowledged)
      finding.severity = Severity::critical;
  }
  // One computation of the routes made them all.
  for (const Severity severity : {Severity::warning, Severity::info})
    join_all(pile, 2,
             [&](const FabricFinding& f) { return f.is(route_imbalance) && f.severity == severity; });
  join_all(pile, most_separate + 1, [](const FabricFinding& f) {
    return f.sign != Sign::damaged && f.sign != Sign::planned &&
           is_any(f, {silent_node, silent_ports, host_down, stale_topology, link_not_active, no_lid});
  });
}

/// The background of a working cluster: one summary for each rule. These are most of the findings, so they
/// are joined first.
void join_background(Pile& pile) {
  const auto is_background = [](const FabricFinding& f) {
    return f.severity == Severity::info && !f.acknowledged &&
           (is_any(f, {host_reboot, link_down_unknown, link_down_discards, relay_errors, management_drops,
                       discards, config_errors, traffic_counter_stuck, transmit_wait, high_ber, weak_lane,
                       uplinks, rail}) ||
            (f.is(switch_restart) && f.measurements[0].is_total));
  };
  join_all(pile, 2, is_background);
}

/// These must not blame the cable that only saw them.
void join_bystanders(Pile& pile) {
  join_all(pile, 1, [](const FabricFinding& f) {
    return f.severity == Severity::info && is_any(f, {damage_elsewhere, silent_elsewhere});
  });
}

}  // namespace

FabricFindings group_by_cause(FabricFindings findings) {
  Pile pile(std::make_move_iterator(findings.begin()), std::make_move_iterator(findings.end()));
  for (const auto step : {blame_lossy_path, join_effects_of_lost_links, join_background, join_absent_names,
                          join_echoes, join_effects_of_managers, join_effects_of_broken_routes, join_by_host,
                          join_by_switch, join_by_hardware, join_floods, join_bystanders}) {
    step(pile);
  }
  FabricFindings grouped(std::make_move_iterator(pile.begin()), std::make_move_iterator(pile.end()));
  rank_worst_first(grouped);
  return grouped;
}

}  // namespace rdmakit
