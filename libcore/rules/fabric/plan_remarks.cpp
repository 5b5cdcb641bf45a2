#include "analysis/plan/planned_cabling.hpp"
#include "model/fabric/port_names.hpp"
#include "rules/fabric/families.hpp"

namespace rdmakit {

// What a cable plan could not vouch for.
namespace {

Sentences word_outside_plan(const Finding& finding) {
  const size_t count = finding.members.size();
  return {fmt::format("{} {} not in the plan, and {} not compared with it.", counted(count, "cable"),
                      count == 1 ? "is" : "are", count == 1 ? "was" : "were")};
}

constexpr Rule outside_plan_rule{
    .name = "outside_plan",
    .kind = FindingKind::miscabled,
    .fires = "With a cable plan: the fabric has cables that the plan does not list. It is info.",
    .matters = "A plan may cover only a part of the fabric. Nothing says whether these cables are right.",
    .advice = "Nothing, if the plan is meant to be partial.",
    .word = word_outside_plan,
};

Sentences word_known_by_place(const Finding& finding) {
  constexpr size_t most_named = 3;
  return {fmt::format("Only the cabling identifies {} of the plan, since the name on the fabric differs: {}.",
                      counted(finding.members.size(), "node"),
                      some_places(finding.first_ends_of_members(), most_named))};
}

constexpr Rule known_by_place_rule{
    .name = "known_by_place",
    .kind = FindingKind::miscabled,
    .fires =
        "With a cable plan: a node has no name, or an adapter has another name than in the plan, so it was "
        "identified by its cables. It is info.",
    .method =
        "A node with its factory name, or a switch called like switch-0a1b2c, is taken for the device that "
        "the plan has in its place, if most of its cables agree. Pairs of adapter names such as mlx5_0 and "
        "ibp11s0f0 are learnt from the other hosts, so a swap still shows. A host whose adapters are "
        "numbered from 1 is right if all its cables are there and in order.",
    .matters = "If all the cables of two such nodes are swapped, that goes unnoticed.",
    .advice = "Boot the hosts, or name the nodes with --node-name-map, and check again.",
    .word = word_known_by_place,
};

Findings find_plan_remarks(const Facts& facts) {
  if (!facts.evidence.plan) return {};
  Finding outside(outside_plan_rule, Severity::info);
  for (const Link& link : facts.links) {
    if (link.far && !facts.planned(link.near) && !facts.planned(link.far) && !is_inner_link(link.near))
      outside.members.push_back(facts.ends_of(link));
  }
  Finding unnamed(known_by_place_rule, Severity::info);
  for (const NodeId id : facts.evidence.plan->known_by_place) {
    const NodeRef node(*facts.evidence.expected->topology, id);
    if (facts.sweep.selected.contains_any(facts.present(node).ports()))
      unnamed.members.push_back({facts.place(node)});
  }
  Findings findings{std::move(outside), std::move(unnamed)};
  std::erase_if(findings, [](const Finding& finding) { return finding.members.empty(); });
  return findings;
}

}  // namespace

const FabricFamily plan_remarks_family{{&outside_plan_rule, &known_by_place_rule}, find_plan_remarks};

}  // namespace rdmakit
