#include "analysis/plan/absent_parts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/plan/planned_cabling.hpp"
#include "base/disjoint_sets.hpp"
#include "base/text.hpp"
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
    if (const auto rack = facts.evidence.plan->racks.find(node.id());
        rack != facts.evidence.plan->racks.end())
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

}  // namespace

std::vector<std::vector<NodeRef>> find_absent_parts(const Facts& facts) {
  if (!facts.evidence.plan || !facts.sweep.whole || facts.sweep.has_gap(GapKind::subnet_unread)) return {};
  std::vector<std::vector<NodeRef>> parts;
  for (auto& [leader, part] : parts_of(facts, facts.evidence.expected->topology->nodes())) {
    sort_as_listed(part);
    const bool is_one = std::ranges::all_of(part, [&, &first = part[0]](NodeRef node) {
      return node == first || (!node->is_switch() && box_of(node) == box_of(first));
    });
    if (!is_one) parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace rdmakit
