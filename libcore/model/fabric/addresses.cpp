#include "model/fabric/addresses.hpp"

#include <algorithm>

#include "model/fabric/planes.hpp"

namespace rdmakit {

std::vector<PortGroup> selected_port_groups(const Sweep& sweep) {
  std::vector<PortGroup> groups;
  for (const NodeRef node : sweep.topology->nodes()) {
    for (const PortRef port : node.ports()) {
      if (!sweep.selected.contains(port)) continue;
      if (!node->is_switch() || groups.empty() || groups.back()[0].node() != node) groups.emplace_back();
      groups.back().push_back(port);
    }
  }
  // A switch's agent has the most to do, so it should start first.
  std::stable_partition(groups.begin(), groups.end(),
                        [](const PortGroup& group) { return group.size() > 1; });
  return groups;
}

Gap gap_at(GapKind kind, const PortGroup& group) {
  return group.size() > 1 ? gap_at(kind, group[0].node()) : gap_at(kind, group[0]);
}

bool is_addressable(const PortGroup& group) {
  return group[0]->lid && (group[0].node()->is_switch() || group[0]->state >= PortState::armed);
}

std::vector<LidClash> find_lid_clashes(const Topology& topology) {
  std::vector<PortGroup> holders;
  for (const NodeRef node : topology.nodes()) {
    PortGroup ports = node.ports();
    std::erase_if(ports, [](PortRef port) { return !port->lid; });
    if (node->is_switch() && !ports.empty()) holders.push_back(ports);
    for (const PortRef port : ports) {
      if (node->is_switch() || !is_addressable({port})) continue;
      // The planes of an adapter are meant to share their LID.
      const PortRef last = holders.empty() ? PortRef() : holders.back()[0];
      if (!last || last.node() != node || last->lid != port->lid || plane_of(last) == 0)
        holders.push_back({port});
    }
  }
  std::stable_sort(holders.begin(), holders.end(), [](const auto& a, const auto& b) {
    return std::tie(a[0]->subnet, a[0]->lid) < std::tie(b[0]->subnet, b[0]->lid);
  });

  std::vector<LidClash> clashes;
  for (auto first = holders.begin(), next = first; first != holders.end(); first = next) {
    unsigned end_of_range = 0;
    const auto overlaps = [&](PortRef port) {
      return port->subnet == first->front()->subnet && *port->lid < end_of_range;
    };
    for (; next != holders.end() && (next == first || overlaps(next->front())); ++next) {
      end_of_range = std::max(end_of_range, *next->front()->lid + (1U << next->front()->lmc));
    }
    if (next - first > 1) clashes.push_back({*first[1][0]->lid, {first, next}});
  }
  return clashes;
}

}  // namespace rdmakit
