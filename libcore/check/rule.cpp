#include "check/rule.hpp"

#include <array>

#include "base/text.hpp"
#include "check/finding.hpp"

namespace rdmakit {

namespace {

constexpr std::array<std::string_view, 14> finding_kind_names{
    "subnet_manager", "unreachable", "missing", "physical", "flap",    "environment", "miscabled",
    "degraded",       "config",      "drift",   "routing",  "discard", "saturated",   "congestion"};

}  // namespace

std::string_view to_string(FindingKind kind) {
  return finding_kind_names[static_cast<size_t>(kind)];
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
  return enumerator_named<FindingKind>(finding_kind_names, name);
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
