#pragma once

#include "model/fabric/sweep_builder.hpp"

namespace rdmakit::testing {

/// A sweep that a test can go on changing.
class HandBuilt : public SweepBuilder {
 public:
  Node& node(Guid guid) { return edit(topology().find_node(guid)); }
  Port& port(Guid guid, PortNumber number) { return edit(topology().find_port(guid, number)); }
  PortSample& counters(Guid guid, PortNumber number) {
    return sweep().sample(topology().find_port(guid, number));
  }
  /// Of the cable on a port of the switch with GUID 1.
  void set_rate(PortNumber number, LinkRate rate) {
    const PortRef end = topology().find_port(1, number);
    edit(end).rate = edit(end.peer()).rate = rate;
  }

  operator const Sweep&() const { return sweep(); }
};

/// A leaf (GUID 1) with hosts h1... (GUID 101...) on ports 1... at 4X HDR, and all counters zero.
inline HandBuilt leaf_with_hosts(PortNumber hosts, WallTime time = WallTime()) {
  HandBuilt fabric;
  const NodeRef leaf = fabric.add_node(1);
  fabric.edit(leaf) = {1, NodeType::switch_, "leaf"};
  for (PortNumber number = 1; number <= hosts; ++number) {
    const NodeRef host = fabric.add_node(100U + number);
    fabric.edit(host) = {host->guid, NodeType::ca, "h" + std::to_string(number)};
    fabric.connect(fabric.add_port(leaf, number), fabric.add_port(host, 1));
  }
  for (const PortRef port : fabric.topology().ports()) {
    fabric.edit(port).state = PortState::active;
    fabric.edit(port).rate = LinkRate{4, LinkSpeed::hdr};
    for (const PortCounterInfo& counter : port_counters()) fabric.sweep().sample(port).set(counter.id, 0);
  }
  fabric.sweep().set_time(time);
  return fabric;
}

}  // namespace rdmakit::testing
