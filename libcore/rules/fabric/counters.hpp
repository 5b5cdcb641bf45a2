#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rules/fabric/families.hpp"

namespace rdmakit {

// What the families that judge the standard counters share: thresholds, grades and sentences.

struct CounterVerdict {
  const Rule* rule;
  Severity severity = Severity::info;
  Value limit;
};

/// How one family reads a link's counters.
struct CounterRules {
  /// The rule that a counter breaks above its threshold. Null for the counters of other families.
  const Rule* (*rule_for)(PortCounter);
  /// Optional: what a rise means when no threshold speaks for its counter, if not what its grade says.
  std::optional<CounterVerdict> (*by_default)(const Facts&, const LinkRises&, const CounterRise&) = nullptr;
  /// Optional: is called for each finding once all of its link's rises are in it.
  void (*complete)(const Facts&, const LinkRises&, Finding&) = nullptr;
};

/// One finding for each link and rule, in the order of the family's rules.
Findings judge_counters(const Facts& facts, const FabricFamily& family, const CounterRules& rules);

Severity grade_flaps(const Facts& facts, const LinkRises& on);

/// What each end counted, with the direction of the traffic that suffered.
std::string counters_evidence(const Finding& finding);
/// Each counter once, the highest first.
std::vector<std::string> brief_counts(const Finding& finding);
const Measurement& largest_count(const Finding& finding);
/// One line for a whole group, or the evidence of the one link that it has.
std::string summary_of(const Finding& finding, std::string_view what);
/// The counts, with the advice of the counter that rose most.
Sentences word_counts(const Finding& finding);
/// For a rule that is harmless unless a threshold says otherwise.
Sentences word_harmless_counts(const Finding& finding, std::string_view what);

}  // namespace rdmakit
