#include "model/fabric/event_filter.hpp"

#include <algorithm>
#include <set>

#include "model/fabric/hosts.hpp"
#include "model/fabric/port_lookup.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {

void rename_ends(Places& ends, const NameMap& names) {
  for (Place& end : ends) {
    const auto mapped = names.find(end.guid().value_or(0));
    if (mapped == names.end() || mapped->second == end.name()) continue;
    const Node node{.type = end.is_switch() ? NodeType::switch_ : NodeType::ca, .name = mapped->second};
    Place renamed({.host = host_of(node).value_or(""),
                   .guid = end.guid(),
                   .name = node.name,
                   .title = node.name,
                   .is_switch = end.is_switch()},
                  end.port(), end.label());
    renamed.set_subnet(end.subnet());
    renamed.set_plane(end.plane().value_or(0));
    end = std::move(renamed);
  }
}

Sweep with_places(Sweep sweep, const std::vector<Places>& cables) {
  sweep.gaps.clear();
  sweep.whole = true;
  SweepBuilder builder(std::move(sweep));
  for (const Places& ends : cables) {
    std::vector<PortRef> ports;
    for (const Place& end : ends) {
      if (!end.guid()) continue;
      const NodeRef node = builder.add_node(*end.guid());
      if (node->name.empty()) builder.edit(node).name = end.name();
      if (!end.port() && node.port_count() > 0) continue;
      ports.push_back(builder.add_port(node, port_number_of(end)));
      if (ports.back()->label.empty()) builder.edit(ports.back()).label = end.label();
    }
    if (ports.size() != 2 || ports[0].peer() || ports[1].peer()) continue;
    builder.connect(ports[0], ports[1]);
    // Paths led over it before it was lost.
    for (const PortRef port : ports) builder.edit(port).state = PortState::active;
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
  return std::ranges::any_of(event.ends, [&](const Place& end) { return is_selected(end, places); });
}

bool concerns_selection(const Fault& fault, const Sweep& places) {
  const Places all = fault.places();
  return all.empty() || fault.lead().kind == "subnet_manager" ||
         std::ranges::any_of(all, [&](const Place& place) { return is_selected(place, places); });
}

bool is_selected(const Place& place, const Sweep& places) {
  const NodeRef node = places.node_of(place);
  return node && (place.port() ? places.selected.contains(node.port(port_number_of(place)))
                               : places.selected.contains_any(node.ports()));
}

void add_cables_of(const Fault& fault, std::vector<Places>& cables) {
  for (const FaultPart& part : fault.parts) {
    for (const KeptCable& cable : part.cables) cables.push_back({cable.near, cable.far});
    // The two ends of any other finding need not be those of one cable.
    for (const Place& end : part.ends) cables.push_back({end});
  }
}

}  // namespace rdmakit
