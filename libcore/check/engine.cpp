#include "check/engine.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>

#include "check/group.hpp"

namespace rdmakit {
namespace {

/// Ties keep their order.
void rank_worst_first(Findings& findings) {
  std::ranges::stable_sort(findings, [](const Finding& a, const Finding& b) {
    return std::tie(b.severity, a.rule->kind, a.rule->is_early_sign, b.weight) <
           std::tie(a.severity, b.rule->kind, b.rule->is_early_sign, a.weight);
  });
}

}  // namespace

Findings conclude(Findings findings, const KnownFaults& known, std::span<const JoinEffects> causes) {
  acknowledge(findings, known);
  for (const JoinEffects join_effects : causes) join_effects(findings);
  for (size_t round = 0; round < std::tuple_size_v<decltype(Rule::groups)>; ++round) {
    join_alike(findings, [round](const Finding& finding) {
      const Grouping grouping = finding.rule->groups.at(round);
      return grouping != nullptr ? grouping(finding) : std::nullopt;
    });
  }
  rank_worst_first(findings);
  return findings;
}

bool needs_attention(const Findings& findings) {
  return std::ranges::any_of(findings,
                             [](const Finding& finding) { return finding.severity > Severity::info; });
}

std::vector<std::string> hosts_to_drain(const Findings& findings) {
  std::vector<std::string> hosts;
  for (const Finding& finding : findings) {
    const Rule& rule = *finding.rule;
    if (finding.severity == Severity::info || !rule.drains(finding)) continue;
    std::ranges::move(
        rule.members_are_victims ? Finding(rule, finding.severity, finding.ends).hosts() : finding.hosts(),
        std::back_inserter(hosts));
  }
  return hosts;
}

}  // namespace rdmakit
