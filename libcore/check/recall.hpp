#pragma once

#include <functional>
#include <optional>

#include "check/finding.hpp"
#include "model/fault.hpp"

namespace rdmakit {

/// Which of a book's faults a check reports.
struct FaultScope {
  /// Optional: whether a fault concerns what was selected.
  std::function<bool(const Fault&)> concerns;
  /// All that were open within this time. Without it, those that are open now.
  std::optional<TimeSpan> span;
  bool lacks_start = false;  ///< Of the span, whose first faults the book does not have.

  bool covers(const Fault& fault) const { return !concerns || concerns(fault); }
  std::vector<const Fault*> faults_of(const FaultBook& book) const;
};

/// Ties each finding to its fault. Returns findings for the parts that have none now.
Findings recall(Findings& findings, FaultBook& book, const Rules& rules, const FaultScope& scope);

/// Drops those that only their acknowledgement needed, makes info of what is put right, and joins the links
/// of a host.
void tidy_recalled(Findings& recalled, const FaultScope& scope);

}  // namespace rdmakit
