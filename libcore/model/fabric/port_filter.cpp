#include "model/fabric/port_filter.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// What a hostlist may call a node: its whole name, the host in "gpu001.cluster mlx5_0" with or without
/// its domain, or the switch in "MF0;leaf7:MQM8700/U1".
std::set<std::string> aliases_of(const Node& node) {
  std::set<std::string> aliases;
  // Switches that share a name can be told apart only by their GUIDs.
  aliases.insert(guid_text(node.guid));
  for (const std::string& name : {to_lower(node.name), to_lower(node.description)}) {
    const std::string host = name.substr(0, name.find(' '));
    aliases.insert({name, host, host.substr(0, host.find('.'))});
    if (const size_t start = name.find(';'); start != std::string::npos) {
      aliases.insert(name.substr(start + 1, name.find(':', start) - start - 1));
    }
  }
  return aliases;
}

bool is_called(const Port& port, std::string_view number_or_label) {
  const auto number = parse_integer(number_or_label);
  return number ? port.number == *number
                : !port.label.empty() && equals_ignoring_case(port.label, number_or_label);
}

void choose_by_name(Sweep& sweep, const std::vector<std::string>& names, Selection& chosen) {
  const NameIndex index(*sweep.topology);
  for (const std::string& entry : std::set(names.begin(), names.end())) {
    const auto ports = index.ports_called(entry);
    for (const PortRef port : ports) {
      chosen.insert(port);
      chosen.insert(port.peer());
    }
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
  if (!node) return true;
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

}  // namespace

NameIndex::NameIndex(const Topology& topology) {
  for (const NodeRef node : topology.nodes()) {
    for (const std::string& alias : aliases_of(*node)) by_alias_.emplace(alias, node);
  }
}

// Names and labels may both hold slashes, so each slash is tried as the one between them.
std::vector<PortRef> NameIndex::ports_called(std::string_view entry) const {
  for (size_t slash = entry.rfind('/'); slash != std::string_view::npos && slash > 0;
       slash = entry.rfind('/', slash - 1)) {
    auto ports = ports_of(entry.substr(0, slash));
    std::erase_if(ports, [&](PortRef port) { return !is_called(*port, entry.substr(slash + 1)); });
    if (!ports.empty()) return ports;
  }
  return ports_of(entry);
}

std::vector<PortRef> NameIndex::ports_of(std::string_view name) const {
  std::vector<PortRef> ports;
  const auto [first, last] = by_alias_.equal_range(to_lower(name));
  for (auto match = first; match != last; ++match) {
    for (const PortRef port : match->second.ports()) ports.push_back(port);
  }
  return ports;
}

void apply_filter(Sweep& sweep, const PortFilter& filter) {
  if (filter.everything()) return;
  Selection chosen;
  if (!filter.names.empty()) choose_by_name(sweep, filter.names, chosen);
  for (const auto& wanted : filter.guids) choose_by_guid(sweep, wanted, chosen);
  const auto& types = filter.types;
  for (const PortRef port : sweep.topology->ports()) {
    const bool of_other_type =
        !types.empty() && std::count(types.begin(), types.end(), port.node()->type) == 0;
    if (of_other_type || (filter.names_nodes() && !chosen.contains(port))) sweep.selected.erase(port);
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
