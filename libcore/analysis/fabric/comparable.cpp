#include "analysis/fabric/comparable.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {
namespace {

bool has_a_cable(const Topology& topology) {
  const auto ports = topology.ports();
  return std::any_of(ports.begin(), ports.end(), [](PortRef port) { return static_cast<bool>(port.peer()); });
}

/// "17 nodes, such as leaf000 (0x0002c90300001100)". A switch says most about which fabric it is.
std::string sketch_of(const Topology& topology) {
  const auto nodes = topology.nodes();
  const NodeRef first = *std::min_element(nodes.begin(), nodes.end(), [](NodeRef a, NodeRef b) {
    return a->is_switch() != b->is_switch() ? a->is_switch() : listed_before(a, b);
  });
  return fmt::format("{}, such as {} ({})", counted(nodes.size(), "node"), first->name,
                     guid_text(first->guid));
}

}  // namespace

void require_same_fabric(const Sweep& saved, const std::string& name, const Sweep& now) {
  if (!saved.whole || now.topology->node_count() == 0 || saved.topology->node_count() == 0) return;
  if (PortLookup(*saved.topology).overlaps(*now.topology)) return;
  throw UsageError(
      "{} has no node of this fabric: it has {}; check its name, and the port that -C and -P choose", name,
      sketch_of(*saved.topology));
}

void require_own_state(const Sweep& remembered, const std::string& name, const Sweep& now) {
  // Two parts of one fabric need not overlap, and a host that is cut off sees none of it.
  if (!now.whole || now.selected.empty() || !has_a_cable(*now.topology) || !has_a_cable(*remembered.topology))
    return;
  if (PortLookup(*remembered.topology).overlaps(*now.topology)) return;
  throw UsageError(
      "{} is the state of another fabric: it has {}, and no node of this fabric; give each fabric its own "
      "file, "
      "and check the port that -C and -P choose",
      name, sketch_of(*remembered.topology));
}

}  // namespace rdmakit
