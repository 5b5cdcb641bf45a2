#include "analysis/finding.hpp"

#include <array>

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

}  // namespace rdmakit
