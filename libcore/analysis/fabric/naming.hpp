#pragma once

#include <string>
#include <vector>

#include "analysis/finding.hpp"
#include "model/fabric/fabric.hpp"
#include "model/fabric/settings.hpp"

namespace rdmakit {

/// Renames the nodes that the map lists, and notes which names are shared.
void apply_names(Fabric& fabric, const NameMap& names);

/// The name, with the GUID where the name alone would not tell the node from others.
std::string node_label(const FabricNode& node);
/// "leaf003 port 2".
std::string port_label(const FabricPort& port);

FindingEnd finding_end(const FabricPort& port);
FindingEnd finding_end(const FabricNode& node);

/// Natural order of names, then GUID, then port.
bool listed_before(const FabricPort& a, const FabricPort& b);
/// The selected ports, in that order.
std::vector<const FabricPort*> listed_ports(const Fabric& fabric);

/// A cable, or a port whose far end is unknown. A switch's end comes before an adapter's.
struct Link {
  const FabricPort* near = nullptr;
  const FabricPort* far = nullptr;

  std::vector<const FabricPort*> ends() const;
  std::vector<FindingEnd> finding_ends() const;
  /// As either end reports it.
  std::optional<LinkRate> rate() const { return near->rate || far == nullptr ? near->rate : far->rate; }
};
Link link_of(const FabricPort& port);
/// Each link that has a selected end, once.
std::vector<Link> listed_links(const Fabric& fabric);

}  // namespace rdmakit
