#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/clock.hpp"
#include "base/value.hpp"
#include "model/counter_info.hpp"

namespace rdmakit {

enum class Severity { info, warning, critical };

/// Within a severity, findings are listed in this order: causes before their effects.
enum class FindingKind {
  subnet_manager,
  unreachable,
  missing,
  physical,
  flap,
  environment,
  miscabled,
  degraded,
  config,
  routing,
  discard,
  saturated,
  congestion,
};

enum class Trend { better, steady, worse };

std::string_view to_string(Trend trend);
std::string_view to_string(Severity severity);
std::string_view to_string(FindingKind kind);

/// One row of a table of rules. The texts are full sentences, for `explain` and the manual.
struct Rule {
  std::string_view name;  ///< Scripts depend on it.
  FindingKind kind;
  std::string_view fires;
  std::string_view matters;
  std::string_view advice;
};

/// A number that a finding rests on. `End` is a place: a port, a node or a device.
template <class End>
struct Measurement {
  End at;
  std::string name;  ///< A counter's, or a word such as gbps.
  Value value;
  Value limit;  ///< What the value was held against, if anything.

  // The rest is for counters.
  const CounterInfo* counter = nullptr;
  bool is_total = false;  ///< Otherwise it is a rise.
  bool is_lower_bound = false;
  std::optional<double> seconds;  ///< In which it rose.
};

/// What a rule found, where, and on what evidence. It has no words: report/ gives it those.
template <class End>
struct BasicFinding {
  const Rule* rule = nullptr;
  Severity severity = Severity::info;
  std::vector<End> ends;
  std::vector<Measurement<End>> measurements;
  std::vector<std::vector<End>> members;  ///< If it stands for many places: the ends of each.
  double weight = 0;                      ///< Ranks findings of one severity and kind; more is worse.
  std::optional<std::string> acknowledged;
  std::optional<double> exposure;  ///< The share of a job's pairs of adapters whose route crosses it.
  std::optional<WallTime> since;   ///< When a history first saw it.
  std::optional<Trend> trend;
};

/// Worst first. Ties keep their order.
template <class AnyFinding>
void rank_worst_first(std::vector<AnyFinding>& findings) {
  std::stable_sort(findings.begin(), findings.end(), [](const AnyFinding& a, const AnyFinding& b) {
    return std::tie(b.severity, a.rule->kind, b.weight) < std::tie(a.severity, b.rule->kind, a.weight);
  });
}

}  // namespace rdmakit
