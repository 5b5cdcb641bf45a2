#include <algorithm>
#include <map>

#include "model/fabric/name_index.hpp"
#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/lost_link_effects.hpp"

namespace rdmakit {

// A selection must not pass for healthy when a part of it was not there to be checked.
namespace {

/// The ports that the name has in the expected cabling.
struct ExpectedPorts {
  Places ports;
};

Sentences word_missing_names(const Finding& finding) {
  constexpr size_t most_named = 4;
  return {fmt::format("Not on the fabric: {}.", some_places(cover_by_members(finding).places, most_named))};
}

constexpr Rule node_not_found_rule{
    .name = "node_not_found",
    .kind = FindingKind::missing,
    .fires = "A name or GUID that you selected is not on the fabric.",
    .matters = "A job that needs it cannot run, and nothing of it was checked.",
    .advice = "Check the spelling; if it is right, the host is down or its link is.",
    .word = word_missing_names,
    .groups = {[](const Finding& finding) { return std::optional(Group{.ends = finding.ends}); }},
    .follows = {Cause::lossy_path},
    .closing = Closing::not_kept,
};

constexpr Rule no_link_rule{
    .name = "no_link",
    .kind = FindingKind::missing,
    .fires = "None of the selected ports has a link.",
    .matters = "No cable was checked, so the result says nothing about their health.",
    .advice = "If it should have a cable, see that the far end is up, and reseat the cable.",
    .word = [](const Finding& finding) { return with_damage({"No selected port has a link."}, finding); },
    .cause = Cause::lost_cable,
    .closing = Closing::not_kept,
};

Findings find_missing_names(const Facts& facts) {
  Findings findings;
  std::optional<NameIndex> expected;
  for (const Gap* gap : facts.sweep.whole ? facts.gaps({GapKind::not_found}) : std::vector<const Gap*>()) {
    if (const Sweep* cabling = facts.evidence.expected_cabling(); cabling != nullptr && !expected)
      expected.emplace(*cabling->topology);
    findings.emplace_back(node_not_found_rule, Severity::warning, Places{Facts::place(*gap)}).detail =
        ExpectedPorts{expected ? facts.places(expected->ports_matching(gap->name)) : Places()};
  }
  const auto should_have_cable = [&](const Link& link) {
    return static_cast<bool>(facts.lost_peer(link.near));
  };
  if (facts.selection_is_down() && std::ranges::none_of(facts.links, should_have_cable))
    add_cable_remarks(findings.emplace_back(no_link_rule, Severity::warning, facts.ends_of(facts.links[0])),
                      facts, CableFault::went_down);
  return findings;
}

}  // namespace

const FabricFamily missing_names_family{{&node_not_found_rule, &no_link_rule}, find_missing_names};

/// The lost cables of a node that the expected cabling knows say more than its name.
void join_missing_names(Findings& findings) {
  if (std::ranges::find(findings, &node_not_found_rule, &Finding::rule) == findings.end()) return;
  std::map<Place::Key, Finding*> losses;
  for (Finding& finding : findings) {
    if (finding.rule->cause != Cause::lost_cable && finding.rule->cause != Cause::lost_switch) continue;
    for (const Place& end : finding.ends) losses.emplace(end.key(), &finding);
    for (const Places& member : finding.members) {
      for (const Place& end : member) losses.emplace(end.key(), &finding);
    }
  }
  take_each(findings, [&](Finding& finding) {
    if (finding.rule != &node_not_found_rule) return false;
    for (const Place& port : finding.detail_as<ExpectedPorts>().ports) {
      const auto loss =
          losses.contains(port.key()) ? losses.find(port.key()) : losses.find(port.whole().key());
      if (loss == losses.end()) continue;
      loss->second->nest(std::move(finding.measure(finding.ends[0], "nodes_not_found", 1)), Role::effect);
      return true;
    }
    return false;
  });
}

}  // namespace rdmakit
