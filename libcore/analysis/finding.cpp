#include "analysis/finding.hpp"

#include <array>

namespace rdmakit {

std::string_view to_string(Trend trend) {
  constexpr std::array<std::string_view, 3> names{"better", "steady", "worse"};
  return names[static_cast<size_t>(trend)];
}

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"info", "warning", "critical"};
  return names[static_cast<size_t>(severity)];
}

std::string_view to_string(FindingKind kind) {
  constexpr std::array<std::string_view, 13> names{
      "subnet_manager", "unreachable", "missing", "physical", "flap",      "environment", "miscabled",
      "degraded",       "config",      "routing", "discard",  "saturated", "congestion"};
  return names[static_cast<size_t>(kind)];
}

}  // namespace rdmakit
