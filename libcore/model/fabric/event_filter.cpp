#include "model/fabric/event_filter.hpp"

#include <algorithm>
#include <set>

#include "model/fabric/port_lookup.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {

void rename_ends(std::vector<Event>& events, const NameMap& names) {
  for (Event& event : events) {
    for (Place& end : event.ends) {
      if (const auto mapped = names.find(*end.guid()); mapped != names.end())
        end = Place({.guid = end.guid(), .name = mapped->second}, end.port(), end.label());
    }
  }
}

Sweep with_ends_of(Sweep sweep, const std::vector<Event>& events) {
  sweep.gaps.clear();
  sweep.whole = true;
  SweepBuilder builder(std::move(sweep));
  for (const Event& event : events) {
    std::vector<PortRef> ports;
    for (const Place& end : event.ends) {
      const NodeRef node = builder.add_node(*end.guid());
      if (node->name.empty()) builder.edit(node).name = end.name();
      if (!end.port() && node.port_count() > 0) continue;
      ports.push_back(builder.add_port(node, port_number_of(end)));
      if (ports.back()->label.empty()) builder.edit(ports.back()).label = end.label();
    }
    if (event.kind != EventKind::sm_change && ports.size() == 2 && !ports[0].peer() && !ports[1].peer())
      builder.connect(ports[0], ports[1]);
  }
  return std::move(builder).finish();
}

Sweep with_lids_of(Sweep places, const Sweep& other) {
  SweepBuilder builder(std::move(places));
  const PortLookup lookup(*other.topology);
  const auto ports = builder.topology().ports();
  std::set<std::optional<Lid>> taken{std::nullopt};
  for (const PortRef port : ports) taken.insert(port->lid);
  for (const PortRef port : ports) {
    const PortRef same_port = lookup.find(port);
    if (port->lid || !same_port || taken.contains(same_port->lid)) continue;
    builder.edit(port).lid = same_port->lid;
    builder.edit(port).lmc = same_port->lmc;
  }
  return std::move(builder).finish();
}

bool concerns_selection(const Event& event, const Sweep& places) {
  if (event.ends.empty() || event.kind == EventKind::sm_change) return true;
  return std::any_of(event.ends.begin(), event.ends.end(), [&](const Place& end) {
    const NodeRef node = places.topology->find_node(*end.guid());
    return end.port() ? places.selected.contains(node.port(port_number_of(end)))
                      : places.selected.contains_any(node.ports());
  });
}

}  // namespace rdmakit
