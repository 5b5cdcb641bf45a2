#pragma once

#include <algorithm>
#include <vector>

#include "model/fabric/sweep.hpp"

// Ports and cables in the order in which every report lists them.
namespace rdmakit {

/// Natural order of names, then GUID, then port.
bool listed_before(NodeRef a, NodeRef b);
bool listed_before(PortRef a, PortRef b);
template <class Ref>
void sort_as_listed(std::vector<Ref>& refs) {
  std::sort(refs.begin(), refs.end(), [](Ref a, Ref b) { return listed_before(a, b); });
}
/// The selected ports, in that order.
std::vector<PortRef> listed_ports(const Sweep& sweep);

/// A cable, or a port whose far end is unknown. A switch's end comes before an adapter's.
struct Link {
  PortRef near;
  PortRef far;

  std::vector<PortRef> ends() const;
  /// As either end reports it.
  std::optional<LinkRate> rate() const { return near->rate || !far ? near->rate : far->rate; }
};
Link link_of(PortRef port);
/// Each link that has a selected end, once.
std::vector<Link> listed_links(const Sweep& sweep);

}  // namespace rdmakit
