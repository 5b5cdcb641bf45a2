#include "rules/host/own_findings.hpp"

#include <algorithm>
#include <set>

#include "analysis/host/baseline.hpp"
#include "base/text.hpp"
#include "check/engine.hpp"
#include "check/fault_keys.hpp"
#include "check/sighting.hpp"
#include "rules/host/check.hpp"
#include "rules/host/families.hpp"

namespace rdmakit {
namespace {

/// A check sees what has happened at some time since the one before.
std::optional<TimeSpan> span_of_finding(const Finding& finding, const HostPast* past) {
  std::optional<TimeSpan> span;
  if (finding.part != nullptr) span = TimeSpan{finding.part->since, finding.part->last_seen};
  const bool is_change = !finding.is_recalled && finding.rule->closing != Closing::when_right;
  if (past == nullptr || !past->period || !is_change) return span;
  const WallTime last_check = past->now.time - std::chrono::ceil<WallClock::duration>(*past->period);
  return TimeSpan{span ? std::min(span->from, last_check) : last_check, past->now.time};
}

OwnFinding in_words(const Finding& finding, const HostPast* past) {
  auto [evidence, advice] = finding.sentences_with_remarks();
  const Place place = finding.ends.empty() ? Place() : finding.ends[0];
  OwnFinding own{.rule = std::string(finding.rule->name),
                 .kind = std::string(to_string(finding.rule->kind)),
                 .severity = finding.severity,
                 .drains = drains_host(finding),
                 .device = place.device(),
                 .port = place.port(),
                 .evidence = std::move(evidence),
                 .advice = std::move(advice),
                 .acknowledged = finding.acknowledged,
                 .weight = finding.weight,
                 .seen = span_of_finding(finding, past)};
  if (finding.part != nullptr) own.status = finding.part->status;
  if (finding.part != nullptr && own.is_over())
    std::tie(own.severity, own.drains) = std::pair(finding.part->severity, finding.part->drains);
  for (const Measurement* each : finding.all_measurements())
    own.measurements.emplace_back(each->name, each->value);
  return own;
}

void add_ended_faults(const HostPast& past, const std::set<const FaultPart*>& told,
                      std::vector<OwnFinding>& all) {
  const Rules rules = host_rules();
  for (const Fault& fault : past.book.faults) {
    for (const FaultPart& part : fault.parts) {
      const Rule* rule = rule_named(rules, part.rule);
      if (!fault.is_real() || told.contains(&part) || rule == nullptr ||
          part.ended <= past.now.time - recent_past)
        continue;
      FaultPart ended = part;
      Finding finding = recalled_finding(ended, *rule);
      finding.part = &ended;
      all.push_back(in_words(finding, &past));
    }
  }
}

void add_losses(const HostPast& past, std::vector<OwnFinding>& all) {
  const Rule& rule = rule_of_losses();
  for (const BaselineEntry& entry : past.now.entries) {
    if (!entry.losses) continue;
    const TimeSpan span = entry.losses->span;
    bool is_told = false;
    for (OwnFinding& own : all) {
      if (own.rule != rule.name || own.device != entry.device || !own.seen || own.seen->until < span.until)
        continue;
      own.seen->from = std::min(own.seen->from, span.from);
      is_told = true;
    }
    if (is_told) continue;
    all.push_back(
        {.rule = std::string(rule.name),
         .kind = std::string(to_string(rule.kind)),
         .status = FaultStatus::closed,
         .device = entry.device,
         .port = entry.port,
         .evidence = fmt::format("It counted {} or lost packets.", counted(entry.losses->count, "timeout")),
         .advice = std::string(rule.advice),
         .weight = static_cast<double>(entry.losses->count),
         .seen = span});
  }
}

}  // namespace

std::vector<OwnFinding> own_findings(const Findings& findings, const HostPast* past) {
  std::vector<OwnFinding> all;
  std::set<const FaultPart*> told;
  for (const Finding& finding : findings) {
    all.push_back(in_words(finding, past));
    told.insert(finding.part);
  }
  if (past == nullptr) return all;
  add_ended_faults(*past, told, all);
  add_losses(*past, all);
  return all;
}

}  // namespace rdmakit
