#include "analysis/fabric/totals.hpp"

#include <algorithm>

#include "analysis/fabric/port_lookup.hpp"

namespace rdmakit {
namespace {

uint64_t saturating_sum(uint64_t a, uint64_t b) {
  return a + std::min(b, ~a);
}

/// The port's place in `into`, unselected if it is new there. It keeps the GUID under which it is already
/// known, since saved text may give a port GUID in place of the node's.
FabricPort& twin_in(Fabric& into, const FabricPort& port, const PortLookup& known_ports) {
  const FabricPort* earlier = known_ports.find(port);
  FabricNode& node = into.node((earlier != nullptr ? *earlier : port).node->guid);
  if (!port.node->name.empty()) node.name = port.node->name;
  if (port.node->type != NodeType::unknown) node.type = port.node->type;
  if (FabricPort* known = node.find_port(port.number)) return *known;
  FabricPort& twin = into.port(node, port.number);
  twin.selected = false;
  return twin;
}

FabricPort& remember_link(Fabric& into, const FabricPort& port, const PortLookup& known_ports) {
  FabricPort& twin = twin_in(into, port, known_ports);
  twin.selected = true;
  if (port.port_guid) twin.port_guid = port.port_guid;
  twin.state = port.state;
  if (port.rate) twin.rate = port.rate;
  // A link that is up, with a far end that did not answer, probably still leads where it did.
  if (port.peer != nullptr) connect(twin, twin_in(into, *port.peer, known_ports));
  if (port.peer == nullptr && port.link_is_down()) disconnect(twin);
  return twin;
}

void carry(PortHistory& past, PortCounter counter, uint64_t amount) {
  auto entry = std::find_if(past.carried.begin(), past.carried.end(),
                            [&](const auto& e) { return e.first == counter; });
  if (entry == past.carried.end()) entry = past.carried.insert(entry, {counter, 0});
  entry->second = saturating_sum(entry->second, amount);
}

}  // namespace

FabricHistory advance_history(const FabricHistory& before, const Fabric& sweep) {
  const PortLookup known_ports(before.last);
  FabricHistory after;
  after.last.time = sweep.time;
  for (const FabricPort& port : before.last.ports()) {
    const auto read_time = before.read_time(port);
    if (!port.selected || (read_time && sweep.time && *sweep.time - *read_time > history_retention)) continue;
    FabricPort& twin = remember_link(after.last, port, known_ports);
    twin.counters = port.counters;
    const auto past = before.ports.find(&port);
    after.ports[&twin] = past != before.ports.end() ? past->second : PortHistory();
    after.ports[&twin].read_time = read_time;
  }
  for (const FabricPort& port : sweep.ports()) {
    if (!port.selected) continue;
    FabricPort& twin = remember_link(after.last, port, known_ports);
    PortHistory& past = after.ports[&twin];
    if (port.counters[PortCounter::link_downed]) past.read_time.reset();
    for (const PortCounterInfo& counter : port_counters()) {
      const auto value = port.counters[counter.id];
      if (!value) continue;
      if (const auto old = twin.counters[counter.id]; old > value) carry(past, counter.id, *old);
      twin.counters.set(counter.id, *value, port.counters.saturated(counter.id));
    }
  }
  return after;
}

void apply_totals(Fabric& sweep, const FabricHistory& history) {
  sweep.totals = true;
  const PortLookup remembered(history.last);
  for (FabricPort& port : sweep.ports()) {
    const auto past = history.ports.find(remembered.find(port));
    if (past == history.ports.end()) continue;
    for (const auto& [counter, carried] : past->second.carried) {
      if (const auto value = port.counters[counter]) {
        port.counters.set(counter, saturating_sum(*value, carried), port.counters.saturated(counter));
      }
    }
  }
}

}  // namespace rdmakit
