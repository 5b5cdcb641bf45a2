#include <set>

#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/port_names.hpp"
#include "report/fabric/naming.hpp"
#include "report/fabric/wording.hpp"

namespace rdmakit {
namespace {

Sentences word_absent_part(const FabricFinding& finding, const PanelNames& names) {
  std::vector<std::string> switches;
  std::vector<std::string> hosts;
  for (const FabricEnd& end : finding.related) {
    const bool is_switch = end.node->is_switch();
    (is_switch ? switches : hosts)
        .push_back(is_switch ? names.box(end.node) : host_of(*end.node).value_or(end.node->name));
  }
  std::vector<std::string> kinds;
  for (const auto& [list, noun] : {std::pair(&switches, "switch"), std::pair(&hosts, "host")}) {
    if (const size_t count = std::set(list->begin(), list->end()).size(); count > 0)
      kinds.push_back(fmt::format("{} ({})", counted(count, noun), short_hostlist(*list)));
  }
  const Value rack = finding.measured("rack");
  return {fmt::format("{} of the plan is not on the fabric: {}, with {}.",
                      rack.absent() ? "A part" : "The rack " + rack.text(), join(kinds, " and "),
                      counted(finding.members.size(), "cable")),
          "Check its power first. If it has power, compare its names with the plan's, and then its uplinks."};
}

Sentences word_uplinks(const FabricFinding& finding) {
  if (!finding.members.empty()) {
    FabricEnds switches;
    for (const FabricEnds& member : finding.members) switches.push_back(member[0]);
    return {fmt::format("{} have fewer uplinks than their peers, or uneven ones: {}.",
                        counted(switches.size(), "switch"), some_ends(switches, 3))};
  }
  const uint64_t peers = whole_measure(finding, "peers");
  if (finding.sign == Sign::lopsided) {
    return {fmt::format(
        "{} of its {} uplinks lead to {}, where {} like it have at most {} to any one switch.",
        whole_measure(finding, "uplinks_to_one"), whole_measure(finding, "uplinks"),
        end_text(finding.related[0]), counted(peers, "switch"), finding.measurements.back().limit.text())};
  }
  return {fmt::format("It has {}, where {} like it have {}.",
                      counted(whole_measure(finding, "uplinks"), "uplink"), counted(peers, "switch"),
                      finding.measurements[0].limit.text())};
}

Sentences word_rail(const FabricFinding& finding, const std::vector<std::string>& hosts,
                    const PanelNames& names) {
  if (finding.ends.empty())
    return {fmt::format("{} differ from the rail pattern, perhaps on purpose: {}.",
                        counted(hosts.size(), "host"), short_hostlist(hosts))};
  std::vector<std::string> sentences;
  for (size_t i = 0; i + 1 < finding.related.size(); i += 2) {
    const PortRef port = finding.related[i].port;
    sentences.push_back(fmt::format(
        "{} is on {}, while {} beside it have that adapter on {}.", node_text(port.node()),
        names.box(port.peer().node()),
        counted(static_cast<uint64_t>(finding.measurements[i / 2].value.number().value_or(0)), "host"),
        names.box(finding.related[i + 1].node)));
  }
  if (finding.sign == Sign::other_leaf)
    return {join(sentences, " "),
            "Nothing, if that leaf had no free port. Its traffic to its neighbours crosses the spines."};
  return {join(sentences, " "), finding.moves.empty()
                                    ? ""
                                    : "Check that the host numbers its adapters as the others do. " +
                                          moves_text(finding.moves, names)};
}

}  // namespace

std::string moves_text(const std::vector<PlugMove>& moves, const PanelNames& names) {
  const auto [from, to] = moves[0];
  // A slip in the plan looks the same as these two, and the cable may be in use.
  if (!to)
    return fmt::format("{} leads to {}, and is meant for another cable. If {} is right, unplug it.",
                       names.port(from), names.port(from.peer()), names.source_of(from));
  if (!names.is_on_fabric(to))
    return fmt::format("{} is not on the fabric. If {} names it correctly, move the cable in {} there.",
                       names.port(to), names.source_of(to), names.port(from));
  if (moves.size() == 2)
    return fmt::format("Swap the cables in {} and {}.", names.port(from), names.port(to, from));
  std::vector<std::string> steps;
  steps.reserve(moves.size());
  for (const PlugMove& move : moves)
    steps.push_back(fmt::format("{} in {} to {}", steps.empty() ? "the cable" : "the one",
                                names.port(move.from, steps.empty() ? PortRef() : from),
                                names.port(move.to, move.from)));
  const bool is_taken = moves.size() == 1 && to.peer() && to->link_is_up();
  return fmt::format("Move {}{}.", join(steps, ", "), is_taken ? ", once that is free" : "");
}

std::optional<Sentences> word_bring_up_finding(const FabricFinding& finding,
                                               const std::vector<std::string>& hosts,
                                               const PanelNames& names) {
  using enum FabricRule;
  if (finding.sign == Sign::planned) return word_absent_part(finding, names);
  if (finding.is(uplinks)) return word_uplinks(finding);
  if (finding.is(rail)) return word_rail(finding, hosts, names);
  if (finding.is(wrong_cable)) {
    std::vector<std::string> wrongs;
    for (size_t i = 0; i + 1 < finding.related.size(); i += 2)
      wrongs.push_back(fmt::format("{} should lead to {}", end_text(finding.related[i]),
                                   end_text(finding.related[i + 1])));
    return Sentences{join(wrongs, "; ") + ".", finding.moves.empty() ? "" : moves_text(finding.moves, names)};
  }
  const uint64_t count = finding.members.size();
  if (finding.is(outside_plan))
    return Sentences{fmt::format("{} not in the plan, and {} not compared with it.",
                                 counted(count, "cable") + (count == 1 ? " is" : " are"),
                                 count == 1 ? "was" : "were")};
  if (!finding.is(known_by_place)) return std::nullopt;
  FabricEnds nodes;
  for (const FabricEnds& member : finding.members) nodes.push_back(member[0]);
  return Sentences{
      fmt::format("Only the cabling identifies {} of the plan, since the name on the fabric differs: {}.",
                  counted(count, "node"), some_ends(nodes, 3))};
}

}  // namespace rdmakit
