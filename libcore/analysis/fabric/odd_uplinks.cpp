#include <functional>

#include "analysis/fabric/facts.hpp"
#include "model/fabric/disjoint_sets.hpp"
#include "model/fabric/port_names.hpp"
#include "model/fabric/tiers.hpp"

namespace rdmakit {
namespace {

struct UplinkShape {
  NodeRef node;
  std::vector<PortRef> up;
  size_t downlinks = 0;
  size_t empty_ports = 0;
  size_t most_to_one = 0;  ///< Cables to one box above.
  PortRef crowded;         ///< One of those.
  bool is_told_otherwise = false;
};

UplinkShape shape_of(const Facts& facts, const Tiers& tiers, NodeRef node) {
  Tiers::Cables cables = tiers.cables_of(node);
  UplinkShape shape{node, std::move(cables.up), cables.down.size()};
  std::map<std::pair<std::string, NodeRef>, size_t> by_box;
  for (const PortRef port : shape.up) {
    // Which of a director's chips a cable meets does not matter from outside.
    const auto chip = is_inner_link(port) ? std::nullopt : director_chip_of(*port.peer().node());
    const size_t count =
        ++by_box[chip ? std::pair(chip->chassis, NodeRef()) : std::pair("", port.peer().node())];
    if (count > shape.most_to_one) std::tie(shape.most_to_one, shape.crowded) = std::pair(count, port);
    if (facts.check.expected != nullptr && facts.planned(port)) shape.is_told_otherwise = true;
  }
  for (const PortRef port : node.ports()) {
    if (port.peer() || port->number == 0) continue;
    ++shape.empty_ports;
    // A silent neighbour may be a spine, and a lost cable has a finding of its own.
    const PortRef lost = facts.lost_peer(port);
    if (!port->link_is_down() || (lost && lost.node()->is_switch())) shape.is_told_otherwise = true;
  }
  return shape;
}

/// Switches of one tier and model that are joined through the tier above.
std::vector<std::vector<UplinkShape>> peer_groups(const Facts& facts) {
  const Tiers tiers(*facts.sweep.topology);
  DisjointSets sets(facts.sweep.topology->node_count());
  std::vector<UplinkShape> shapes;
  std::map<NodeRef, NodeRef> first_below;
  for (const NodeRef node : tiers.switches()) {
    UplinkShape shape = shape_of(facts, tiers, node);
    for (const PortRef port : shape.up)
      sets.join(index_of(node.id()),
                index_of(first_below.try_emplace(port.peer().node(), node).first->second.id()));
    if (!shape.up.empty()) shapes.push_back(std::move(shape));
  }
  std::map<std::tuple<size_t, unsigned, std::optional<uint16_t>, PortNumber, bool>, std::vector<UplinkShape>>
      groups;
  for (UplinkShape& shape : shapes) {
    const NodeRef node = shape.node;
    groups[{sets.leader_of(index_of(node.id())), tiers.of(node), node->device_id, node.ports().back()->number,
            is_inner_link(shape.up[0])}]
        .push_back(std::move(shape));
  }
  std::vector<std::vector<UplinkShape>> all;
  all.reserve(groups.size());
  for (auto& [key, group] : groups) all.push_back(std::move(group));
  return all;
}

/// The commonest value, or of two the larger, and how many have it.
template <class ValueOf>
std::pair<size_t, size_t> usual_among(const std::vector<UplinkShape>& group, const ValueOf& value_of) {
  std::map<size_t, size_t> counts;
  for (const UplinkShape& shape : group) ++counts[value_of(shape)];
  return *std::ranges::max_element(counts, {},
                                   [](const auto& each) { return std::pair(each.second, each.first); });
}

void compare_peers(const Facts& facts, const std::vector<UplinkShape>& group, FabricFindings& findings) {
  const auto [uplinks, with_uplinks] =
      usual_among(group, [](const UplinkShape& shape) { return shape.up.size(); });
  const auto [to_one, as_even] = usual_among(group, std::mem_fn(&UplinkShape::most_to_one));
  const size_t downlinks = usual_among(group, std::mem_fn(&UplinkShape::downlinks)).first;
  for (const UplinkShape& shape : group) {
    const bool has_fewer = shape.up.size() < uplinks;
    const bool is_lopsided = shape.up.size() <= uplinks && shape.most_to_one > to_one;
    const size_t agreeing = has_fewer ? with_uplinks : as_even;
    if ((!has_fewer && !is_lopsided) || agreeing < 2 || 2 * agreeing <= group.size() ||
        shape.is_told_otherwise || !facts.sweep.selected.contains_any(shape.up))
      continue;
    // A switch with few hosts may have been given few uplinks on purpose.
    const size_t lacking = uplinks - shape.up.size();
    const bool is_short = lacking >= 2 && shape.empty_ports >= lacking &&
                          4 * shape.downlinks >= 3 * downlinks &&
                          shape.downlinks * uplinks > downlinks * shape.up.size();
    const bool is_unmistakable =
        agreeing >= 4 && 10 * agreeing >= 9 * (group.size() - 1) && (is_short || !has_fewer);
    FabricFinding& finding = findings.emplace_back(
        FabricRule::uplinks, is_unmistakable ? Severity::warning : Severity::info, FabricEnds{shape.node});
    finding.weight = static_cast<double>(lacking);
    finding.measure(shape.node, "uplinks", shape.up.size(), uplinks).measure(shape.node, "peers", agreeing);
    if (has_fewer) continue;
    finding.sign = Sign::lopsided;
    finding.related = {shape.crowded.peer().node()};
    finding.measure(shape.node, "uplinks_to_one", shape.most_to_one, to_one);
  }
}

}  // namespace

FabricFindings find_odd_uplinks(const Facts& facts) {
  FabricFindings findings;
  if (!facts.sweep.whole) return findings;
  for (const auto& group : peer_groups(facts)) compare_peers(facts, group, findings);
  return findings;
}

}  // namespace rdmakit
