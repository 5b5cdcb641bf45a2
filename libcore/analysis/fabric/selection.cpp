#include "analysis/fabric/selection.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

using ChosenPorts = std::unordered_set<const FabricPort*>;

/// What a hostlist may call a node: its whole name, the host in "gpu001.cluster mlx5_0" with or without
/// its domain, or the switch in "MF0;leaf7:MQM8700/U1".
std::set<std::string> aliases_of(const FabricNode& node) {
  std::set<std::string> aliases;
  for (const std::string& name : {to_lower(node.name), to_lower(node.description)}) {
    const std::string host = name.substr(0, name.find(' '));
    aliases.insert({name, host, host.substr(0, host.find('.'))});
    if (const size_t start = name.find(';'); start != std::string::npos) {
      aliases.insert(name.substr(start + 1, name.find(':', start) - start - 1));
    }
  }
  return aliases;
}

void choose_by_name(Fabric& fabric, const std::vector<std::string>& names, ChosenPorts& chosen) {
  std::unordered_multimap<std::string, const FabricNode*> by_alias;
  for (const FabricNode& node : fabric.nodes()) {
    for (const std::string& alias : aliases_of(node)) by_alias.emplace(alias, &node);
  }
  for (const std::string& entry : std::set(names.begin(), names.end())) {
    const auto [name, number] = split_port_suffix(entry);
    const auto [first, last] = by_alias.equal_range(to_lower(name));
    bool found = false;
    for (auto match = first; match != last; ++match) {
      for (const FabricPort* port : match->second->ports) {
        if (number && port->number != *number) continue;
        chosen.insert({port, port->peer});
        found = true;
      }
    }
    if (!found) fabric.gaps.push_back({.kind = GapKind::not_found, .name = entry});
  }
}

void choose_by_guid(Fabric& fabric, const FabricSelection::ByGuid& wanted, ChosenPorts& chosen) {
  bool found = false;
  for (const FabricPort& port : fabric.ports()) {
    if (port.node->guid != wanted.guid && port.port_guid != wanted.guid) continue;
    if (wanted.port && port.number != *wanted.port) continue;
    chosen.insert(&port);
    found = true;
  }
  const std::string suffix = wanted.port ? "/" + std::to_string(*wanted.port) : "";
  if (!found) fabric.gaps.push_back({.kind = GapKind::not_found, .name = guid_text(wanted.guid) + suffix});
}

bool touches_selection(const Fabric& fabric, const Gap& gap) {
  const FabricNode* node = gap.guid ? fabric.find_node(*gap.guid) : nullptr;
  if (node == nullptr) return true;
  return std::any_of(node->ports.begin(), node->ports.end(), [&](const FabricPort* port) {
    return port->selected && (!gap.port || port->number == *gap.port);
  });
}

void set_other_gaps_aside(Fabric& fabric, const FabricSelection& selection) {
  // What could not be identified may be what was asked for, unless all of that has been found.
  const bool still_looking =
      !selection.names_nodes() || std::any_of(fabric.gaps.begin(), fabric.gaps.end(),
                                              [](const Gap& gap) { return gap.kind == GapKind::not_found; });
  for (Gap& gap : fabric.gaps) {
    const bool hides_nodes = gap.kind == GapKind::silent_neighbor || gap.kind == GapKind::too_far ||
                             gap.kind == GapKind::duplicate_guid || gap.kind == GapKind::node_query;
    gap.elsewhere = !touches_selection(fabric, gap) && !(hides_nodes && still_looking);
  }
}

}  // namespace

std::pair<std::string_view, std::optional<PortNumber>> split_port_suffix(std::string_view text) {
  const size_t slash = text.rfind('/');
  const auto port =
      slash != std::string_view::npos ? parse_integer<PortNumber>(text.substr(slash + 1)) : std::nullopt;
  return {port ? text.substr(0, slash) : text, port};
}

void apply_selection(Fabric& fabric, const FabricSelection& selection) {
  if (selection.everything()) return;
  ChosenPorts chosen;
  if (!selection.names.empty()) choose_by_name(fabric, selection.names, chosen);
  for (const auto& wanted : selection.guids) choose_by_guid(fabric, wanted, chosen);
  const auto& types = selection.types;
  for (FabricPort& port : fabric.ports()) {
    port.selected = port.selected && (!selection.names_nodes() || chosen.contains(&port)) &&
                    (types.empty() || std::count(types.begin(), types.end(), port.node->type) > 0);
  }
  set_other_gaps_aside(fabric, selection);
}

void suppress_counters(Fabric& fabric, const CounterSet& counters) {
  for (const PortCounterInfo& counter : port_counters()) {
    if (!counters.contains(counter.id)) continue;
    for (FabricPort& port : fabric.ports()) port.counters.erase(counter.id);
  }
}

}  // namespace rdmakit
