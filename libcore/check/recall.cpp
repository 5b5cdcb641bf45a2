#include "check/recall.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "check/fault_keys.hpp"
#include "check/group.hpp"
#include "check/sighting.hpp"

namespace rdmakit {
namespace {

bool was_open_in(const FaultPart& part, const FaultScope& scope) {
  return part.status == FaultStatus::open || (scope.span && part.ended > scope.span->from);
}

void tie_to(Finding& finding, Fault& fault, FaultPart& part) {
  finding.fault = &fault;
  finding.part = &part;
  if (part.status != FaultStatus::waiting) finding.since = part.since;
}

/// By a finding's keys, the latest part that it has been.
using PartIndex = std::unordered_map<std::string, std::pair<Fault*, FaultPart*>>;

PartIndex index_parts(FaultBook& book, const Rules& rules) {
  PartIndex index;
  for (Fault& fault : book.faults) {
    if (fault.status == FaultStatus::closed && !fault.is_real()) continue;
    for (FaultPart& part : fault.parts) {
      const auto add = [&](const Places& ends) {
        for (std::string& key : finding_keys(part.rule, ends)) index[std::move(key)] = {&fault, &part};
      };
      add(part.ends);
      // Findings come one by one, also where their group is the fault.
      const Rule* rule = rule_named(rules, part.rule);
      if (rule != nullptr && rule->group_is_one_fault) std::ranges::for_each(part.members, add);
    }
  }
  return index;
}

/// Across a span, repairs and reboots add up to what looks like flaps. Each sweep has told them apart.
void drop_summed_link_downs(Findings& findings) {
  std::set<std::string> places;
  const auto is_unfounded = [](const Finding& finding, FindingKind kind) {
    return finding.rule->kind == kind && finding.severity > Severity::info && finding.part == nullptr;
  };
  for (const Finding& finding : findings) {
    if (is_unfounded(finding, FindingKind::flap)) places.insert(heading_of(finding.ends));
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return is_unfounded(finding, FindingKind::flap) ||
           (is_unfounded(finding, FindingKind::discard) && places.contains(heading_of(finding.ends)));
  });
}

}  // namespace

std::vector<const Fault*> FaultScope::faults_of(const FaultBook& book) const {
  std::vector<const Fault*> faults;
  for (const Fault& fault : book.faults) {
    if (fault.is_real() && covers(fault)) faults.push_back(&fault);
  }
  return faults;
}

Findings recall(Findings& findings, FaultBook& book, const Rules& rules, const FaultScope& scope) {
  const PartIndex index = index_parts(book, rules);
  std::set<const FaultPart*> found;
  for (Finding& finding : findings) {
    if (finding.severity == Severity::info && finding.rule->closing != Closing::after_repair) continue;
    for (const std::string& key : finding_keys(finding.rule->name, finding.ends)) {
      const auto entry = index.find(key);
      if (entry == index.end()) continue;
      const auto [fault, part] = entry->second;
      const bool is_over = part->status == FaultStatus::closed;
      // Only the change across a span, or a reading from before its closing, can show what is over.
      const bool is_closed_since = fault->closed_by == ClosedBy::hand && fault->closed >= book.timeline.last;
      const bool counts = was_open_in(*part, scope);
      if (!counts && (finding.severity == Severity::info || (is_over && !is_closed_since))) break;
      tie_to(finding, *fault, *part);
      found.insert(part);
      if (counts && finding.rule->closing != Closing::when_right)
        finding.severity = std::max(finding.severity, part->severity);
      if (!counts && (is_over || part->ended)) finding.severity = Severity::info;
      break;
    }
  }
  if (scope.span && !scope.lacks_start) drop_summed_link_downs(findings);
  Findings recalled;
  for (Fault& fault : book.faults) {
    if (!fault.is_real() || (fault.closed && !scope.span) || !scope.covers(fault)) continue;
    for (FaultPart& part : fault.parts) {
      const Rule* rule = rule_named(rules, part.rule);
      if (rule != nullptr && part.status != FaultStatus::waiting && !found.contains(&part))
        tie_to(recalled.emplace_back(recalled_finding(part, *rule)), fault, part);
    }
  }
  return recalled;
}

void tidy_recalled(Findings& recalled, const FaultScope& scope) {
  take_each(recalled, [&](Finding& finding) {
    const FaultPart& part = *finding.part;
    if (was_open_in(part, scope)) return false;
    finding.severity = Severity::info;
    return part.status != FaultStatus::proving;
  });
  join_alike(recalled, [](const Finding& finding) {
    auto group = finding.rule->cause == Cause::lost_cable ? by_host(finding) : std::nullopt;
    // A host may have been down more than once.
    constexpr std::chrono::minutes same_outage{30};
    if (group) group->key += fmt::format(" {}", finding.part->since.time_since_epoch() / same_outage);
    return group;
  });
}

}  // namespace rdmakit
