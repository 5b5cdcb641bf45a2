#include "source/mad/lid_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "source/mad/smp_attributes.hpp"

namespace rdmakit {
namespace {

/// Nothing if the reply comes from the port; otherwise, who it came from.
std::optional<Guid> impostor(const FabricPort& port, const NodeInfo& info) {
  const bool same =
      info.guid == port.node->guid && (port.node->is_switch() || info.entry_port == port.number);
  return same ? std::nullopt : std::optional(info.guid);
}

}  // namespace

void verify_lid(MadEngine& engine, Fabric& fabric, const PortGroup& group, std::function<void(bool)> then) {
  auto done = [&fabric, group, then = std::move(then)](const MadReply& reply) {
    if (!reply.ok()) {
      record_failure(fabric, gap_at(GapKind::node_query, group), smp_attribute_name(IB_ATTR_NODE_INFO),
                     reply);
    } else if (const auto other = impostor(*group[0], decode_node_info(reply.payload))) {
      fabric.gaps.push_back(gap_at(GapKind::stale_lid, group));
      fabric.gaps.back().reason = fmt::format("its LID leads to {}", guid_text(*other));
    } else {
      return then(true);
    }
    for (FabricPort* port : group) port->counters = {};
    then(false);
  };
  engine.submit(engine.agent(subnet_agent_at(*group[0]->lid)), {{IB_ATTR_NODE_INFO}, std::move(done)});
}

std::vector<PortGroup> report_duplicate_lids(Fabric& fabric) {
  std::vector<PortGroup> holders;
  for (const FabricNode& node : fabric.nodes()) {
    if (node.is_switch() && !node.ports.empty()) {
      holders.push_back(node.ports);
    } else {
      for (FabricPort* port : node.ports) holders.push_back({port});
    }
  }
  std::erase_if(holders, [](const PortGroup& group) { return !is_addressable(group); });
  std::stable_sort(holders.begin(), holders.end(),
                   [](const auto& a, const auto& b) { return a[0]->lid < b[0]->lid; });

  std::vector<PortGroup> duplicates;
  for (size_t first = 0, next = 0; first < holders.size(); first = next) {
    unsigned end_of_range = 0;
    for (; next < holders.size() && (next == first || *holders[next][0]->lid < end_of_range); ++next) {
      end_of_range = std::max(end_of_range, *holders[next][0]->lid + (1U << holders[next][0]->lmc));
    }
    for (size_t i = first; next - first > 1 && i < next; ++i) {
      fabric.gaps.push_back(gap_at(GapKind::duplicate_lid, holders[i]));
      fabric.gaps.back().lid = holders[first + 1][0]->lid;  // The first LID that two of them claim.
      duplicates.push_back(holders[i]);
    }
  }
  return duplicates;
}

}  // namespace rdmakit
