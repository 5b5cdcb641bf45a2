#include "check/engine.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>
#include <utility>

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

/// Faults do not depend on who has acknowledged them, nor on how a report groups them.
Findings findings_to_track(const Findings& findings, std::span<const JoinEffects> causes) {
  Findings serious;
  std::ranges::copy_if(findings, std::back_inserter(serious),
                       [](const Finding& finding) { return finding.severity > Severity::info; });
  for (const JoinEffects join_effects : causes) join_effects(serious);
  join_alike(serious, [](const Finding& finding) {
    const Rule& rule = *finding.rule;
    return rule.group_is_one_fault && rule.groups[0] != nullptr ? rule.groups[0](finding) : std::nullopt;
  });
  return serious;
}

/// Returns the findings that only the book knows of, acknowledged like the others.
Findings remember(Findings& findings, const KnownFaults& known, std::span<const JoinEffects> causes,
                  const Tracking& tracking) {
  if (tracking.step)
    track(tracking.book, findings_to_track(findings, causes), tracking.rules, tracking.observer,
          *tracking.step);
  Findings recalled = recall(findings, tracking.book, tracking.rules, tracking.scope);
  const auto found = std::ssize(findings);
  append(findings, std::exchange(recalled, {}));
  acknowledge(findings, known, &tracking.book);
  recalled.assign(std::make_move_iterator(findings.begin() + found), std::make_move_iterator(findings.end()));
  findings.erase(findings.begin() + found, findings.end());
  tidy_recalled(recalled, tracking.scope);
  return recalled;
}

bool is_reason_to_drain(const Finding& finding) {
  const FaultPart* part = finding.part;
  if (finding.severity == Severity::info) return false;
  if (part == nullptr) return finding.rule->drains(finding);
  // Errors that have become fewer are not put right.
  const bool is_kept = finding.is_recalled || finding.rule->closing == Closing::after_repair;
  return (is_kept && part->drains) || (finding.rule->drains_if_repeated && part->sightings > 1) ||
         (!finding.is_recalled && finding.rule->drains(finding));
}

void collect_places_to_drain(const Finding& finding, bool only_faults, Places& places) {
  const Rule& rule = *finding.rule;
  // A host that is down for its fault has not lost that by booting.
  const auto counts = [&](FaultStatus status) {
    return status == FaultStatus::open ||
           (status == FaultStatus::waiting && finding.fault->needs_attention());
  };
  const bool is_open = finding.part != nullptr ? counts(finding.part->status) : !only_faults;
  const bool drains = is_reason_to_drain(finding);
  if (drains && is_open && !finding.is_group) {
    std::ranges::copy(finding.ends, std::back_inserter(places));
    for (const Places& member : finding.members) {
      if (!rule.members_are_victims) std::ranges::copy(member, std::back_inserter(places));
    }
  }
  for (const Finding& part : finding.parts) {
    const bool shares_blame =
        drains && part.role == Role::member && (finding.is_group || !rule.members_are_victims);
    if (shares_blame || part.part != nullptr) collect_places_to_drain(part, only_faults, places);
  }
}

}  // namespace

Findings conclude(Findings findings, const KnownFaults& known, std::span<const JoinEffects> causes,
                  const Tracking* tracking) {
  Findings recalled;
  if (tracking != nullptr) {
    recalled = remember(findings, known, causes, *tracking);
  } else {
    acknowledge(findings, known);
  }
  for (const JoinEffects join_effects : causes) join_effects(findings);
  for (size_t round = 0; round < std::tuple_size_v<decltype(Rule::groups)>; ++round) {
    join_alike(findings, [round](const Finding& finding) {
      const Grouping grouping = finding.rule->groups.at(round);
      return grouping != nullptr ? grouping(finding) : std::nullopt;
    });
  }
  append(findings, std::move(recalled));
  rank_worst_first(findings);
  return findings;
}

bool needs_attention(const Findings& findings) {
  return std::ranges::any_of(findings,
                             [](const Finding& finding) { return finding.severity > Severity::info; });
}

bool drains_host(const Finding& finding) {
  // A fault may wait before it pages, but a job would meet it now.
  const bool stands = finding.part == nullptr || finding.part->status <= FaultStatus::open;
  return stands && is_reason_to_drain(finding);
}

Places places_to_drain(const Findings& findings, bool only_faults) {
  Places places;
  for (const Finding& finding : findings) collect_places_to_drain(finding, only_faults, places);
  return places;
}

}  // namespace rdmakit
