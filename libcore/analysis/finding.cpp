#include "analysis/finding.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace rdmakit {

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"info", "warning", "critical"};
  return names[static_cast<size_t>(severity)];
}

std::string_view to_string(FindingKind kind) {
  constexpr std::array<std::string_view, 10> names{"unreachable", "missing",   "physical", "flap",
                                                   "miscabled",   "degraded",  "config",   "discard",
                                                   "saturated",   "congestion"};
  return names[static_cast<size_t>(kind)];
}

void rank_findings(std::vector<Finding>& findings) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(b.severity, a.kind, b.weight) < std::tie(a.severity, b.kind, a.weight);
  });
}

}  // namespace rdmakit
