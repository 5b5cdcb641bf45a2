#include "check/rule.hpp"

#include <array>

#include "check/finding.hpp"

namespace rdmakit {

std::string_view to_string(FindingKind kind) {
  constexpr std::array<std::string_view, 13> names{
      "subnet_manager", "unreachable", "missing", "physical", "flap",      "environment", "miscabled",
      "degraded",       "config",      "routing", "discard",  "saturated", "congestion"};
  return names[static_cast<size_t>(kind)];
}

Cover cover_by_cable(const Finding& finding) {
  const Places& ends = finding.ends;
  return {ends, ends.size() == 2 && ends[0].port() && ends[1].port() ? 1 : ends.size()};
}

Cover cover_by_all_ends(const Finding& finding) {
  return {finding.ends};
}

Cover cover_by_members(const Finding& finding) {
  return {finding.has_members() ? finding.first_ends_of_members() : finding.ends};
}

}  // namespace rdmakit
