#include "analysis/fabric/absent_parts.hpp"

#include "analysis/fabric/planned_cabling.hpp"
#include "base/text.hpp"
#include "model/fabric/disjoint_sets.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {
namespace {

/// The chips of a director, and the adapters of a host, go down together.
std::string box_of(NodeRef node) {
  if (const auto chip = director_chip_of(*node)) return "director " + chip->chassis;
  const auto host = host_of(*node);
  return host ? "host " + to_lower(*host) : guid_text(node->guid);
}

/// The nodes of the plan whose whole box is absent. If a link toward one is up, it is not absent.
std::vector<bool> absent_nodes(const Facts& facts, const std::vector<NodeRef>& nodes) {
  std::set<std::string> present;
  for (const NodeRef node : facts.sweep.topology->nodes()) present.insert(box_of(node));
  for (const NodeRef node : nodes) {
    const auto is_up_toward_it = [&](PortRef port) {
      const PortRef far = facts.present(port.peer());
      return far && far->link_is_up() && !facts.planned(far.peer());
    };
    if (facts.present(node) || std::ranges::any_of(node.ports(), is_up_toward_it))
      present.insert(box_of(node));
  }
  std::vector<bool> absent;
  absent.reserve(nodes.size());
  for (const NodeRef node : nodes) absent.push_back(!present.contains(box_of(node)));
  return absent;
}

/// Absent nodes belong together if a cable joins them, or if they are all of a box, of a rack, or of the
/// hosts on one switch.
std::map<size_t, std::vector<NodeRef>> parts_of(const Facts& facts, const std::vector<NodeRef>& nodes) {
  const std::vector<bool> absent = absent_nodes(facts, nodes);
  const auto is_absent = [&](NodeRef node) { return absent[index_of(node.id())]; };
  DisjointSets sets(nodes.size());
  std::map<std::string, std::vector<NodeRef>> wholes;
  for (const NodeRef node : nodes) {
    wholes[box_of(node)].push_back(node);
    if (const auto rack = facts.check.plan->racks.find(node.id()); rack != facts.check.plan->racks.end())
      wholes["rack " + to_lower(rack->second)].push_back(node);
    for (const PortRef port : node.ports()) {
      const NodeRef far = port.peer().node();
      if (is_absent(node) && is_absent(far)) sets.join(index_of(node.id()), index_of(far.id()));
      if (!node->is_switch()) wholes["below " + guid_text(far->guid)].push_back(node);
    }
  }
  for (const auto& [name, members] : wholes) {
    if (!std::ranges::all_of(members, is_absent)) continue;
    for (const NodeRef node : members) sets.join(index_of(node.id()), index_of(members[0].id()));
  }
  std::map<size_t, std::vector<NodeRef>> parts;
  for (const NodeRef node : nodes) {
    if (is_absent(node)) parts[sets.leader_of(index_of(node.id()))].push_back(node);
  }
  return parts;
}

FabricFinding part_finding(const Facts& facts, const std::vector<NodeRef>& part) {
  FabricEnds switches;
  std::set<std::string> racks;
  std::set<PortRef> cables;
  for (const NodeRef node : part) {
    if (node->is_switch()) switches.emplace_back(node);
    const auto rack = facts.check.plan->racks.find(node.id());
    racks.insert(rack != facts.check.plan->racks.end() ? rack->second : "");
    for (const PortRef port : node.ports()) cables.insert(link_of(port).near);
  }
  // A group with many names gets no ends of its own.
  constexpr size_t most_named = 8;
  FabricFinding finding(switches.empty() ? FabricRule::host_down : FabricRule::switch_down,
                        switches.empty() ? Severity::warning : Severity::critical,
                        switches.size() <= most_named ? switches : FabricEnds());
  finding.sign = Sign::planned;
  finding.related = {part.begin(), part.end()};
  finding.weight = static_cast<double>(part.size());
  for (const PortRef near : cables) finding.members.push_back(ends_of(link_of(near)));
  finding.measure(whole_fabric(), "cables", cables.size());
  if (racks.size() == 1 && !racks.begin()->empty()) finding.measure(whole_fabric(), "rack", *racks.begin());
  return finding;
}

}  // namespace

AbsentParts find_absent_parts(const Facts& facts) {
  AbsentParts absent;
  if (facts.check.plan == nullptr || !facts.sweep.whole) return absent;
  const Sweep& plan = *facts.check.expected;
  for (auto& [leader, part] : parts_of(facts, plan.topology->nodes())) {
    sort_as_listed(part);
    // One host or one switch is reported at the ports that should lead to it.
    const bool is_one = std::ranges::all_of(part, [&, &first = part[0]](NodeRef node) {
      return node == first || (!node->is_switch() && box_of(node) == box_of(first));
    });
    if (is_one) continue;
    absent.nodes.insert(part.begin(), part.end());
    if (std::ranges::any_of(part, [&](NodeRef node) { return plan.selected.contains_any(node.ports()); }))
      absent.findings.push_back(part_finding(facts, part));
  }
  return absent;
}

}  // namespace rdmakit
