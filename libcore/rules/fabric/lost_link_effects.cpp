#include "rules/fabric/lost_link_effects.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "rules/fabric/counters.hpp"

namespace rdmakit {
namespace {

using FindingsByPlace = std::map<Place::Key, Finding*>;

Finding* finding_in(const FindingsByPlace& findings, const Place& place) {
  const auto found = findings.find(place.key());
  return found != findings.end() ? found->second : nullptr;
}

bool proves_damage(const Finding& effect) {
  return effect.rule->cause == Cause::damage && effect.severity > Severity::info;
}

bool may_follow_a_loss(const Finding& finding) {
  const Rule& rule = *finding.rule;
  return !finding.ends.empty() && !rule.stands_alone && rule.cause != Cause::lost_switch &&
         rule.kind != FindingKind::subnet_manager && rule.kind != FindingKind::routing;
}

/// The cables of a lost switch keep their own faults.
bool follows_lost_switch(const Finding& finding) {
  return (finding.severity == Severity::info || finding.rule->follows_from(Cause::lost_switch)) &&
         !damages_packets(*finding.rule);
}

/// The rules find what was counted one kind at a time, and a reader wants it one port at a time.
void list_port_by_port(Findings& effects) {
  const auto is_a_count = [](const Finding& effect) {
    return effect.role == Role::effect && !effect.measurements.empty() &&
           effect.measurements[0].counter != nullptr;
  };
  const auto first = std::ranges::find_if(effects, is_a_count);
  std::stable_sort(first, std::find_if_not(first, effects.end(), is_a_count),
                   [](const Finding& a, const Finding& b) {
                     const Place& one = a.measurements[0].at;
                     const Place& other = b.measurements[0].at;
                     const int order = natural_compare(one.name(), other.name());
                     return order != 0 ? order < 0 : one.key() < other.key();
                   });
}

}  // namespace

bool damages_packets(const Rule& rule) {
  return rule.cause == Cause::damage && rule.kind == FindingKind::physical;
}

bool was_damaged(const Finding& lost) {
  return lost.rule->cause == Cause::lost_cable && std::ranges::any_of(lost.parts, proves_damage);
}

Sentences with_damage(Sentences sentences, const Finding& lost) {
  if (!was_damaged(lost)) return sentences;
  sentences.evidence += " " + counters_evidence(lost);
  if (lost.severity == Severity::critical)
    sentences.advice = "These errors point to the cable: reseat and clean both ends, or replace it.";
  return sentences;
}

std::optional<Group> undamaged_by_host(const Finding& lost) {
  return was_damaged(lost) ? std::nullopt : by_host(lost);
}

std::optional<Group> undamaged_as_flood(const Finding& lost) {
  return was_damaged(lost) ? std::nullopt : as_flood(lost);
}

void join_effects_of_lost_links(Findings& findings) {
  FindingsByPlace lost_cables;
  FindingsByPlace cables_of_lost_switches;
  std::set<const Finding*> causes;
  for (Finding& finding : findings) {
    if (finding.rule->cause == Cause::lost_switch) {
      for (const Places& member : finding.members) cables_of_lost_switches.emplace(member[0].key(), &finding);
    }
  }
  // If one end of a cable is silent and the other is down, the silence is the worse, and stands for both.
  for (const FindingKind kind : {FindingKind::unreachable, FindingKind::missing}) {
    for (Finding& finding : findings) {
      if (finding.rule->cause != Cause::lost_cable || finding.rule->kind != kind) continue;
      for (const Place& end : finding.ends) {
        if (lost_cables.emplace(end.key(), &finding).second) causes.insert(&finding);
      }
    }
  }
  if (lost_cables.empty() && cables_of_lost_switches.empty()) return;
  take_each(findings, [&](Finding& finding) {
    if (!may_follow_a_loss(finding) || causes.contains(&finding)) return false;
    Finding* cause = finding_in(lost_cables, finding.ends[0]);
    if (cause != nullptr && (finding.severity == Severity::info || !cause->acknowledged)) {
      if (proves_damage(finding)) cause->severity = std::max(cause->severity, finding.severity);
    } else {
      cause = follows_lost_switch(finding) ? finding_in(cables_of_lost_switches, finding.ends[0]) : nullptr;
    }
    if (cause != nullptr) cause->nest(std::move(finding), Role::effect);
    return cause != nullptr;
  });
  for (Finding& finding : findings) list_port_by_port(finding.parts);
}

}  // namespace rdmakit
