#include "model/fabric/gap.hpp"

#include <algorithm>
#include <array>

namespace rdmakit {
namespace {

constexpr std::array<std::string_view, 14> gap_kind_names{
    "silent_neighbor", "node_query",    "counter_query", "table_query", "not_configured",
    "duplicate_guid",  "duplicate_lid", "stale_lid",     "changed",     "link_lost",
    "too_far",         "not_found",     "deadline",      "other"};

}  // namespace

std::string_view to_string(GapKind kind) {
  return gap_kind_names[static_cast<size_t>(kind)];
}

std::optional<GapKind> parse_gap_kind(std::string_view name) {
  const auto* found = std::find(gap_kind_names.begin(), gap_kind_names.end(), name);
  if (found == gap_kind_names.end()) return std::nullopt;
  return static_cast<GapKind>(found - gap_kind_names.begin());
}

}  // namespace rdmakit
