#include "check/group.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

namespace rdmakit {

void take_each(Findings& findings, const std::function<bool(Finding&)>& take) {
  for (Finding& finding : findings) {
    if (take(finding)) finding.rule = nullptr;
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.rule == nullptr; });
}

void join_alike(Findings& findings, const std::function<std::optional<Group>(const Finding&)>& group_of) {
  std::map<std::tuple<const Rule*, std::optional<std::string>, std::string>, std::vector<Finding*>> alike;
  for (Finding& finding : findings) {
    if (auto group = group_of(finding))
      alike[{finding.rule, finding.acknowledged, std::move(group->key)}].push_back(&finding);
  }
  for (auto& [key, parts] : alike) {
    std::ranges::stable_sort(parts, std::greater(),
                             [](const Finding* part) { return std::pair(part->severity, part->weight); });
    Finding& worst = *parts[0];
    Group wanted = group_of(worst).value_or(Group());
    if (parts.size() < wanted.fewest) continue;
    Finding group(*worst.rule, worst.severity, std::move(wanted.ends));
    group.detail = worst.detail;
    group.weight = worst.weight;
    group.acknowledged = worst.acknowledged;
    group.since = worst.since;
    group.trend = worst.trend;
    group.fault = worst.fault;
    group.part = worst.part;
    group.is_recalled = worst.is_recalled;
    group.is_group = true;
    group.parts.reserve(parts.size());
    for (Finding* part : parts) {
      group.nest(std::move(*part), Role::member);
      part->rule = nullptr;
    }
    worst = std::move(group);
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.rule == nullptr; });
}

std::optional<Group> as_background(const Finding& finding) {
  return finding.is_harmless() ? std::optional(Group()) : std::nullopt;
}

std::optional<Group> as_flood(const Finding& /*finding*/) {
  return Group{.fewest = most_separate_findings + 1};
}

std::optional<Group> without_blame(const Finding& finding) {
  return finding.severity == Severity::info ? std::optional(Group{.fewest = 1}) : std::nullopt;
}

std::optional<Group> by_host(const Finding& finding) {
  const Places& ends = finding.ends;
  if (ends.size() != 2 || ends[1].host().empty() || ends[1].names().name_is_shared) return std::nullopt;
  return Group{.key = ends[1].host(), .ends = ends};
}

}  // namespace rdmakit
