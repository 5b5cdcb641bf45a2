#pragma once

#include <any>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "check/rule.hpp"
#include "model/counter_info.hpp"
#include "model/fault.hpp"

namespace rdmakit {

enum class Trend { better, steady, worse };

std::string_view to_string(Trend trend);

/// A number that a finding rests on.
struct Measurement {
  Place at;
  std::string name;  ///< A counter's, or a word such as gbps.
  Value value;
  Value limit;  ///< What the value was held against, if anything.
  // The rest is for counters.
  const CounterInfo* counter = nullptr;
  bool is_total = false;  ///< Otherwise it is a rise.
  bool is_lower_bound = false;
  std::optional<double> seconds;  ///< In which it rose.

  uint64_t count() const { return static_cast<uint64_t>(value.number().value_or(0)); }
  double real() const { return static_cast<double>(value.number().value_or(0)); }
};

using Measurements = std::vector<Measurement>;

/// What helps with the repair and is no evidence, such as a cable's serial numbers.
struct Remarks {
  Measurements measurements;
  std::vector<std::string> sentences;
};

/// How a finding belongs to the one that it is nested in.
enum class Role {
  member,  ///< The other stands for it, and lists its place.
  effect,  ///< The other explains it, so its place is not at fault.
};

/// What a rule found, where, and on what evidence.
struct Finding {
  Finding(const Rule& which, Severity how_bad, Places where = {})
      : rule(&which), severity(how_bad), ends(std::move(where)) {}

  const Rule* rule;
  Severity severity;
  Role role = Role::member;
  Places ends;
  Measurements measurements;
  std::vector<Places> members;  ///< If its rule found it at many places: the ends of each.
  std::vector<Finding> parts;   ///< The findings that were joined to it, each as it was.
  std::any detail;              ///< What its rule needs to word it. Only that rule's file knows the type.
  Remarks remarks;
  double weight = 0;  ///< Ranks findings of one severity and kind; more is worse.
  std::optional<std::string> acknowledged;
  std::optional<double> exposure;  ///< The share of a job's pairs of adapters whose route crosses it.
  std::optional<WallTime> since;   ///< When it began, if the check has a memory.
  std::optional<Trend> trend;
  Fault* fault = nullptr;  ///< In the check's book. A group has that of its worst finding.
  FaultPart* part = nullptr;
  bool is_recalled = false;  ///< This reading does not show it, so its words are those of its part.
  bool is_group = false;     ///< It has nothing of its own, and only stands for its parts.

  /// Adds a measurement that is no counter.
  Finding& measure(const Place& at, std::string name, Value value, Value limit = {});
  void nest(Finding&& other, Role as);

  template <class Detail>
  const Detail& detail_as() const {
    return std::any_cast<const Detail&>(detail);
  }
  template <class Detail>
  const Detail* detail_if() const {
    return std::any_cast<Detail>(&detail);
  }

  /// It is info by its rule, and not by an operator's word.
  bool is_harmless() const { return severity == Severity::info && !acknowledged; }
  /// With the rule's advice unless the finding has its own.
  Sentences sentences() const;
  Sentences sentences_with_remarks() const;

  // These take in its parts.

  std::vector<const Measurement*> all_measurements() const;
  /// The first of that name, or a blank one.
  const Measurement& measured(std::string_view name) const;
  std::vector<const Places*> all_members() const;
  bool has_members() const;
  size_t member_count() const { return all_members().size(); }
  Places first_ends_of_members() const;
  /// Those of its ends and members, each once, in natural order.
  std::vector<std::string> hosts() const;
};

using Findings = std::vector<Finding>;

/// A measurement that is taken at the place of its finding.
struct Reading {
  std::string name;
  Value value;
  Value limit;
};

Finding finding_at(const Rule& rule, Severity severity, const Place& place,
                   std::vector<Reading> readings = {});

void append(Findings& findings, Findings more);

/// Each once, in natural order.
std::vector<std::string> hosts_among(const std::vector<const Places*>& all);

}  // namespace rdmakit
