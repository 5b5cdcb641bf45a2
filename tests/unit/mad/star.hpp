#pragma once

#include <algorithm>

#include "model/fabric/naming.hpp"
#include "unit/catch.hpp"
#include "unit/mad/scripted_fabric.hpp"

namespace rdmakit::testing {

/// This host and two others on one switch, whose port 4 is empty.
struct Star : ScriptedFabric {
  Node& self = add(NodeType::ca, "self", 1);
  Node& hub = add(NodeType::switch_, "hub", 4);
  Node& a = add(NodeType::ca, "a", 1);
  Node& b = add(NodeType::ca, "b", 1);

  Star() {
    cable(self, 1, hub, 1);
    cable(a, 1, hub, 2);
    cable(b, 1, hub, 3);
  }
};

/// Host b is behind a second switch, to which the hub's ports 3 and 4 both lead.
struct StarWithFarSwitch : Star {
  StarWithFarSwitch() {
    Node& far = add(NodeType::switch_, "far", 3);
    unplug(hub, 3);
    cable(hub, 3, far, 1);
    cable(hub, 4, far, 2);
    cable(b, 1, far, 3);
  }
};

inline PortRef find_in(const Sweep& sweep, const ScriptedFabric::Node& node, PortNumber number) {
  const PortRef port = sweep.topology->find_port(node.guid, number);
  REQUIRE(port);
  return port;
}

inline const Port& port_in(const Sweep& sweep, const ScriptedFabric::Node& node, PortNumber number) {
  return *find_in(sweep, node, number);
}

inline const PortSample& counters_in(const Sweep& sweep, const ScriptedFabric::Node& node,
                                     PortNumber number) {
  return sweep.sample(find_in(sweep, node, number));
}

/// Every value that was read is the right port's. Returns how many ports were read in full.
inline size_t check_values(const Sweep& fabric, const ScriptedFabric& hardware) {
  size_t whole = 0;
  for (const auto& node : hardware.nodes) {
    for (size_t number = 0; number < node.ports.size(); ++number) {
      const PortRef port = fabric.topology->find_port(node.guid, static_cast<PortNumber>(number));
      if (!port) continue;
      const auto errors = fabric.sample(port)[PortCounter::symbol_errors];
      const auto data = fabric.sample(port)[PortCounter::xmit_data];
      if (errors) REQUIRE(*errors == node.ports[number].symbol_errors);
      if (data) REQUIRE(*data == node.ports[number].xmit_data);
      if (errors && data) ++whole;
    }
  }
  return whole;
}

inline std::string problems_in(const Sweep& fabric) {
  std::string text;
  for (const Gap& gap : fabric.gaps) text += gap_sentence(fabric, gap) + "\n";
  return text;
}

inline ptrdiff_t counter_queries_to(const ScriptedFabric& hardware, const ScriptedFabric::Node& node) {
  return std::count_if(hardware.log.begin(), hardware.log.end(),
                       [&](const ScriptedFabric::Exchange& exchange) {
                         return exchange.is_counter_query() && exchange.node == &node;
                       });
}

}  // namespace rdmakit::testing
