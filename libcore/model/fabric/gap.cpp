#include "model/fabric/gap.hpp"

#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr std::array<std::string_view, 17> gap_kind_names{
    "silent_neighbor", "node_query",    "counter_query",   "table_query",   "vendor_query", "not_configured",
    "duplicate_guid",  "duplicate_lid", "stale_lid",       "changed",       "link_lost",    "too_far",
    "not_found",       "deadline",      "traffic_dropped", "subnet_unread", "other"};

}  // namespace

std::string_view to_string(GapKind kind) {
  return gap_kind_names[static_cast<size_t>(kind)];
}

std::optional<GapKind> parse_gap_kind(std::string_view name) {
  return enumerator_named<GapKind>(gap_kind_names, name);
}

}  // namespace rdmakit
