#include "rules/fabric/check.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "analysis/fabric/remembered.hpp"
#include "check/engine.hpp"
#include "model/fabric/name_index.hpp"
#include "rules/fabric/exposure.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/observer.hpp"
#include "rules/fabric/planes.hpp"

namespace rdmakit {
namespace {

constexpr std::array fabric_families{
    &managers_family,       &lost_links_family,    &missing_names_family, &lossy_path_family,
    &silent_nodes_family,   &unread_nodes_family,  &miscabling_family,    &rails_family,
    &plan_remarks_family,   &uplinks_family,       &short_hosts_family,   &addresses_family,
    &degraded_links_family, &planes_family,        &partitions_family,    &damage_family,
    &signal_family,         &echoes_family,        &link_downs_family,    &drops_family,
    &congestion_family,     &cooling_family,       &firmware_family,      &stuck_counters_family,
    &broken_routes_family,  &uneven_routes_family, &credit_loops_family,
};

/// An earlier cause has the first claim on an effect.
constexpr std::array<JoinEffects, 7> fabric_causes{
    join_effects_of_lossy_path, join_effects_of_lost_links,    join_missing_names, join_echoes,
    join_effects_of_managers,   join_effects_of_broken_routes, join_unread_nodes,
};

/// The ports that an entry selects as --nodes would, and each node of which it selects all.
Places places_selected_by(const Acknowledgement& entry, const std::vector<NameIndex>& indexes,
                          const Facts& facts) {
  std::map<NodeRef, std::set<PortRef>> by_node;
  for (const NameIndex& index : indexes) {
    for (const std::string& name : entry.names) {
      for (const PortRef port : index.ports_matching(name)) by_node[port.node()].insert(port);
    }
  }
  Places places;
  for (const auto& [node, ports] : by_node) {
    if (ports.size() == node.port_count()) places.push_back(facts.place(node));
    for (const PortRef port : ports) places.push_back(facts.place(port));
  }
  return places;
}

KnownFaults known_on_fabric(const Facts& facts, std::span<const Acknowledgement> entries, const Warn& warn) {
  if (entries.empty()) return {};
  const auto indexes = std::make_shared<std::vector<NameIndex>>();
  indexes->emplace_back(*facts.sweep.topology);
  // A node that is gone is found in the expected cabling.
  if (const Sweep* expected = facts.evidence.expected_cabling()) indexes->emplace_back(*expected->topology);
  const auto look_up = [&facts, indexes](const Acknowledgement& entry) {
    return places_selected_by(entry, *indexes, facts);
  };
  const auto on_unused = [&facts, &warn, look_up](const Acknowledgement& entry) {
    const bool names_something = !look_up(entry).empty();
    const bool saw_everything = facts.sweep.selects_every_port();
    if (warn && (saw_everything || !names_something))
      warn(fmt::format("{}: the entry for {} matches no {}", entry.origin, entry.selection,
                       names_something ? "finding" : "node or port"));
  };
  return {.entries = entries, .look_up = look_up, .on_unused = on_unused};
}

/// What is gone has its place from the expected cabling, which may know no subnets, or by other names.
void name_subnets(Finding& finding, const Facts& facts) {
  std::vector<const Places*> all = finding.all_members();
  all.insert(all.begin(), &finding.ends);
  for (const Places* places : all) {
    for (const Place& place : *places) {
      const PortRef port =
          place.port() ? facts.sweep.topology->find_port(place.guid().value_or(0), port_number_of(place))
                       : PortRef();
      if (!port) continue;
      for (Place& end : finding.ends) end.set_subnet(port->subnet);
      return;
    }
  }
}

Findings find_on_fabric(const Facts& facts) {
  Findings findings = find_all(fabric_families, facts);
  name_planes(findings, facts);
  if (facts.evidence.expected_cabling() == nullptr) return findings;
  for (Finding& finding : findings) name_subnets(finding, facts);
  return findings;
}

/// The next baseline will have these links as they are now, so their faults keep them as they should be.
void keep_cables(FaultBook& book, const Sweep& cabling) {
  constexpr std::array kinds{FindingKind::missing, FindingKind::miscabled, FindingKind::degraded};
  for (Fault& fault : book.faults) {
    for (FaultPart& part : fault.parts) {
      const auto is_its_kind = [&](FindingKind kind) { return to_string(kind) == part.kind; };
      if (!part.is_present || std::ranges::none_of(kinds, is_its_kind)) continue;
      if (auto cables = cables_at(part, cabling); !cables.empty()) part.cables = std::move(cables);
    }
  }
}

}  // namespace

Rules fabric_rules() {
  Rules rules = rules_of(fabric_families);
  std::ranges::stable_sort(rules, {}, &Rule::kind);
  return rules;
}

FabricVerdict check_fabric(const FabricEvidence& evidence, std::span<const Acknowledgement> known,
                           const Warn& warn, const FabricMemory& memory) {
  const auto facts = std::make_shared<const Facts>(evidence);
  const FaultScope scope{[facts](const Fault& fault) { return concerns_selection(fault, *facts); },
                         memory.span, memory.lacks_start_of_span};
  std::optional<Tracking> tracking;
  if (memory.book != nullptr)
    tracking.emplace(Tracking{*memory.book, fabric_rules(), scope, memory.step, fabric_observer(*facts)});
  KnownFaults acknowledged = known_on_fabric(*facts, known, warn);
  acknowledged.are_unreadable = memory.lacks_acknowledgements;
  Findings findings =
      conclude(find_on_fabric(*facts), acknowledged, fabric_causes, tracking ? &*tracking : nullptr);
  if (const Sweep* former = facts->evidence.former_cabling(); memory.step && former != nullptr)
    keep_cables(*memory.book, *former);
  add_exposure(findings, facts->sweep);
  return {facts, std::move(findings), memory.book, scope};
}

FabricVerdict find_fabric_faults(const FabricEvidence& evidence, std::span<const Acknowledgement> known,
                                 const Warn& warn) {
  const auto facts = std::make_shared<const Facts>(evidence);
  Findings findings = find_on_fabric(*facts);
  acknowledge(findings, known_on_fabric(*facts, known, warn));
  return {facts, std::move(findings)};
}

}  // namespace rdmakit
