#include "analysis/fabric/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/fabric/naming.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

auto identity_of(const Gap& gap) {
  return std::tie(gap.guid, gap.kind, gap.attribute, gap.port, gap.reason, gap.route, gap.lid);
}

void merge_whole_node_gaps(Fabric& fabric) {
  const auto key_of = [](const Gap& gap) {
    return std::tuple(gap.guid, gap.kind, gap.attribute, gap.reason);
  };
  const auto can_merge = [](const Gap& gap) {
    return gap.guid && gap.port && (gap.kind == GapKind::node_query || gap.kind == GapKind::counter_query);
  };
  std::map<decltype(key_of(Gap())), size_t> ports_covered;
  for (const Gap& gap : fabric.gaps) {
    if (can_merge(gap)) ++ports_covered[key_of(gap)];
  }
  for (Gap& gap : fabric.gaps) {
    const FabricNode* node = can_merge(gap) ? fabric.find_node(*gap.guid) : nullptr;
    if (node != nullptr && node->is_switch() && ports_covered[key_of(gap)] == node->ports.size())
      gap.port.reset();
  }
}

std::string place_of_gap(const Fabric& fabric, const Gap& gap) {
  const FabricNode* node = gap.guid ? fabric.find_node(*gap.guid) : nullptr;
  std::string place = node != nullptr ? node_label(*node) : gap.name;
  if (place.empty()) place = gap.guid ? guid_text(*gap.guid) : "route " + gap.route;
  return gap.port ? fmt::format("{} port {}", place, *gap.port) : place;
}

}  // namespace

void tidy_gaps(Fabric& fabric) {
  merge_whole_node_gaps(fabric);
  auto& gaps = fabric.gaps;
  for (Gap& gap : gaps) {
    if (const FabricNode* node = gap.guid ? fabric.find_node(*gap.guid) : nullptr) gap.name = node->name;
  }
  std::sort(gaps.begin(), gaps.end(), [](const Gap& a, const Gap& b) {
    const int order = natural_compare(a.name, b.name);
    return order != 0 ? order < 0 : identity_of(a) < identity_of(b);
  });
  const auto same = [](const Gap& a, const Gap& b) {
    return a.name == b.name && identity_of(a) == identity_of(b);
  };
  gaps.erase(std::unique(gaps.begin(), gaps.end(), same), gaps.end());
}

const FabricPort* port_of_gap(const Fabric& fabric, const Gap& gap) {
  return gap.guid && gap.port ? fabric.find_port(*gap.guid, *gap.port) : nullptr;
}

std::string gap_sentence(const Fabric& fabric, const Gap& gap) {
  const std::string place = place_of_gap(fabric, gap);
  switch (gap.kind) {
    case GapKind::silent_neighbor:
      return fmt::format("cannot reach the node {} {}: {}", gap.guid ? "beyond" : "at", place, gap.reason);
    case GapKind::node_query:
    case GapKind::counter_query:
      return fmt::format("{} failed on {}: {}", gap.attribute, place, gap.reason);
    case GapKind::not_configured:
      return fmt::format("cannot read the counters of {}: no subnet manager has activated it", place);
    case GapKind::duplicate_guid:
      return fmt::format("the node beyond {} was not read: another node has its GUID, {}", place, gap.reason);
    case GapKind::duplicate_lid:
      return fmt::format("{} shares LID {} with another port", place, gap.lid.value_or(0));
    case GapKind::stale_lid:
      return fmt::format("cannot read the counters of {}: {}", place, gap.reason);
    case GapKind::changed:
      return fmt::format("the cable of {} moved during the sweep; run again", place);
    case GapKind::too_far:
      return fmt::format("cannot reach the node beyond {}: directed routes end after 63 hops", place);
    case GapKind::not_found:
      return fmt::format("{} is not {}", gap.name,
                         fabric.whole ? "on the fabric" : "in the part of the fabric that was read or saved");
    case GapKind::deadline:
      return fmt::format("the deadline passed with {}", gap.reason);
    case GapKind::other:
      break;
  }
  return gap.reason;
}

}  // namespace rdmakit
