#include <map>
#include <tuple>

#include "analysis/consensus.hpp"
#include "analysis/share.hpp"
#include "base/disjoint_sets.hpp"
#include "base/hostlist.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/port_names.hpp"
#include "model/fabric/tiers.hpp"
#include "rules/fabric/families.hpp"

namespace rdmakit {

// Switches with fewer uplinks than their peers, or less even ones.
namespace {

/// The switch above that has too many of the uplinks.
struct Lopsided {
  NodeRef toward;
};

/// "Uplinks, against their peers': 3 of 4 on leaf[1-2,4]."
std::string counts_of_uplinks(const Finding& group) {
  std::map<std::pair<uint64_t, std::string>, std::vector<std::string>> by_count;
  for (const Finding& part : group.parts) {
    const Measurement& uplinks = part.measured("uplinks");
    const std::string count = fmt::format("{} of {}{}", uplinks.count(), uplinks.limit.text(),
                                          part.detail_if<Lopsided>() != nullptr ? ", unevenly spread," : "");
    by_count[{uplinks.count(), count}].push_back(short_title_of(part.ends[0]));
  }
  std::vector<std::string> counts;
  counts.reserve(by_count.size());
  for (const auto& [count, names] : by_count)
    counts.push_back(fmt::format("{} on {}", count.second, short_hostlist(names)));
  return fmt::format("{} have fewer uplinks than their peers, or uneven ones: {}.",
                     counted(group.parts.size(), "switch"), join(counts, "; "));
}

Sentences word_uplinks(const Finding& finding) {
  if (finding.is_group) return {counts_of_uplinks(finding)};
  const Measurement& uplinks = finding.measured("uplinks");
  const std::string peers = counted(finding.measured("peers").count(), "switch");
  if (const auto* lopsided = finding.detail_if<Lopsided>()) {
    const Measurement& to_one = finding.measured("uplinks_to_one");
    return {fmt::format(
        "{} of its {} uplinks lead to {}, where {} like it have at most {} to any one switch.",
        to_one.count(), uplinks.count(), node_text(lopsided->toward), peers, to_one.limit.text())};
  }
  return {fmt::format("It has {}, where {} like it have {}.", counted(uplinks.count(), "uplink"), peers,
                      uplinks.limit.text())};
}

constexpr Rule uplinks_rule{
    .name = "uplinks",
    .kind = FindingKind::missing,
    .fires =
        "A switch has fewer uplinks than most switches of its tier and model, or they are spread less evenly "
        "over the switches above. It is a warning if at least four of those switches agree, and this one has "
        "at most half as many uplinks and less bandwidth for each downlink. If nine in ten agree, it is also "
        "a warning for an uneven spread, or for two missing uplinks. Otherwise it is info. Uplinks that "
        "--expect lists are not compared.",
    .matters = "Its hosts share less bandwidth than the others, or have it toward only some spines.",
    .advice =
        "Look for unplugged or misplaced uplinks. If it is cabled like this on purpose, save the cabling and "
        "give it to --expect.",
    .word = word_uplinks,
    .groups = {as_background},
};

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
    if (facts.evidence.expected != nullptr && facts.planned(port)) shape.is_told_otherwise = true;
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

void compare_peers(const Facts& facts, const std::vector<UplinkShape>& group, Findings& findings) {
  constexpr size_t fewest_for_a_warning = 4;
  constexpr Share nearly_all{9, 10};
  constexpr size_t fewest_lacking = 2;
  constexpr Share as_many_hosts{3, 4};
  Consensus<size_t> uplinks;
  Consensus<size_t> to_one;
  Consensus<size_t> downlinks;
  for (const UplinkShape& shape : group) {
    uplinks.add(shape.up.size());
    to_one.add(shape.most_to_one);
    downlinks.add(shape.downlinks);
  }
  for (const UplinkShape& shape : group) {
    const bool has_fewer = shape.up.size() < uplinks.usual();
    const bool is_lopsided = shape.up.size() == uplinks.usual() && shape.most_to_one > to_one.usual();
    const Consensus<size_t>& peers = has_fewer ? uplinks : to_one;
    if ((!has_fewer && !is_lopsided) || peers.agreement() != Agreement::majority || shape.is_told_otherwise ||
        !facts.sweep.selected.contains_any(shape.up))
      continue;
    // A switch with few hosts may have been given few uplinks on purpose.
    const size_t lacking = uplinks.usual() - shape.up.size();
    const bool is_short = lacking >= fewest_lacking && shape.empty_ports >= lacking &&
                          as_many_hosts.is_reached(shape.downlinks, downlinks.usual()) &&
                          shape.downlinks * uplinks.usual() > downlinks.usual() * shape.up.size();
    const bool is_unmistakable =
        peers.agreeing() >= fewest_for_a_warning &&
        (nearly_all.is_reached(peers.agreeing(), group.size() - 1) ? is_short || is_lopsided
                                                                   : is_short && lacking >= shape.up.size());
    Finding finding = finding_at(
        uplinks_rule, is_unmistakable ? Severity::warning : Severity::info, facts.place(shape.node),
        {{"uplinks", shape.up.size(), uplinks.usual()}, {"peers", peers.agreeing()}});
    finding.weight = static_cast<double>(lacking);
    if (is_lopsided) {
      finding.measure(finding.ends[0], "uplinks_to_one", shape.most_to_one, to_one.usual());
      finding.detail = Lopsided{shape.crowded.peer().node()};
    }
    findings.push_back(std::move(finding));
  }
}

Findings find_odd_uplinks(const Facts& facts) {
  Findings findings;
  if (!facts.sweep.whole) return findings;
  for (const auto& group : peer_groups(facts)) compare_peers(facts, group, findings);
  return findings;
}

}  // namespace

const FabricFamily uplinks_family{{&uplinks_rule}, find_odd_uplinks};

}  // namespace rdmakit
