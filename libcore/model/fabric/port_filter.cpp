#include "model/fabric/port_filter.hpp"

#include <algorithm>
#include <set>

#include "model/fabric/links.hpp"
#include "model/fabric/name_index.hpp"
#include "model/fabric/paths.hpp"

namespace rdmakit {
namespace {

void choose_by_name(Sweep& sweep, const PortFilter& filter, Selection& chosen) {
  const NameIndex index(*sweep.topology);
  for (const std::string& entry : std::set(filter.names.begin(), filter.names.end())) {
    const auto ports = index.ports_matching(entry);
    for (const PortRef port : ports) filter.with_far_ends ? chosen.insert_cable(port) : chosen.insert(port);
    if (ports.empty()) sweep.gaps.push_back({.kind = GapKind::not_found, .name = entry});
  }
}

void choose_by_guid(Sweep& sweep, const PortFilter::ByGuid& wanted, Selection& chosen) {
  bool found = false;
  for (const PortRef port : sweep.topology->ports()) {
    if (port.node()->guid != wanted.guid && port->port_guid != wanted.guid) continue;
    if (!wanted.port.empty() && !is_called(*port, wanted.port)) continue;
    chosen.insert(port);
    found = true;
  }
  const std::string suffix = wanted.port.empty() ? "" : "/" + wanted.port;
  if (!found) sweep.gaps.push_back({.kind = GapKind::not_found, .name = guid_text(wanted.guid) + suffix});
}

bool touches_selection(const Sweep& sweep, const Gap& gap) {
  const NodeRef node = sweep.node_of(gap);
  // A table is read only for a route that was asked about.
  if (!node || gap.kind == GapKind::table_query) return true;
  return gap.port ? sweep.selected.contains(node.port(*gap.port)) : sweep.selected.contains_any(node.ports());
}

void set_other_gaps_aside(Sweep& sweep, const PortFilter& filter) {
  // What could not be identified may be what was asked for, unless all of that has been found.
  const bool still_looking = !filter.names_nodes() || sweep.has_gap(GapKind::not_found);
  for (Gap& gap : sweep.gaps) {
    const bool hides_nodes = gap.kind == GapKind::silent_neighbor || gap.kind == GapKind::too_far ||
                             gap.kind == GapKind::duplicate_guid || gap.kind == GapKind::node_query;
    gap.elsewhere = !touches_selection(sweep, gap) && !(hides_nodes && still_looking);
  }
}

/// A host stands for each of its adapters that has a cable, and a switch for itself.
Endpoints endpoints_called(Sweep& sweep, const NameIndex& index, const std::string& name) {
  std::vector<PortRef> ports = index.ports_called(name);
  sort_as_listed(ports);
  Endpoints endpoints;
  for (const PortRef port : ports) {
    Endpoint endpoint(port);
    if (!endpoints.empty() && endpoints.back().is_same_as(endpoint)) continue;
    if (!endpoint.lids.empty()) endpoint.lids = {lid_named_by(name).value_or(endpoint.lids[0])};
    endpoints.push_back(std::move(endpoint));
  }
  if (endpoints.empty()) sweep.gaps.push_back({.kind = GapKind::not_found, .name = name});
  return endpoints;
}

}  // namespace

Selection choose_ports(Sweep& sweep, const PortFilter& filter) {
  if (!filter.names_nodes()) return sweep.selected;
  Selection chosen;
  if (!filter.names.empty()) choose_by_name(sweep, filter, chosen);
  for (const auto& wanted : filter.guids) choose_by_guid(sweep, wanted, chosen);
  sweep.reach = filter.reach;
  if (filter.path) {
    const NameIndex index(*sweep.topology);
    sweep.routed = {endpoints_called(sweep, index, filter.path->from),
                    endpoints_called(sweep, index, filter.path->to)};
    for (const Endpoints& side : {sweep.routed.some, sweep.routed.others}) {
      for (const Endpoint& endpoint : side)
        chosen.insert_cable(endpoint.is_switch() ? PortRef() : endpoint.port);
    }
  } else if (filter.reach != Reach::own_cables) {
    sweep.job = adapters_among(*sweep.topology, chosen);
    sweep.routed = {sweep.job, sweep.job};
  }
  return chosen;
}

void pair_with_all(Sweep& sweep, const Selection& chosen) {
  sweep.routed = {adapters_among(*sweep.topology, chosen), all_adapters(*sweep.topology)};
  // Any route may pass a switch that has no adapters of its own.
  if (sweep.routed.some.empty() && !chosen.empty()) sweep.routed.some = sweep.routed.others;
}

void keep_chosen(Sweep& sweep, const PortFilter& filter, const Selection& chosen) {
  if (filter.everything()) return;
  const Selection between = cables_in_reach(sweep);
  const auto& types = filter.types;
  for (const PortRef port : sweep.topology->ports()) {
    const bool of_other_type =
        !types.empty() && std::count(types.begin(), types.end(), port.node()->type) == 0;
    if (of_other_type || (!chosen.contains(port) && !between.contains(port))) sweep.selected.erase(port);
  }
  set_other_gaps_aside(sweep, filter);
}

void suppress_counters(Sweep& sweep, const CounterSet& counters) {
  for (const PortCounterInfo& counter : port_counters()) {
    if (!counters.contains(counter.id)) continue;
    for (PortSample& sample : sweep.samples) sample.erase(counter.id);
  }
}

}  // namespace rdmakit
