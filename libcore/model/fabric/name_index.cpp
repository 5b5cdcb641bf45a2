#include "model/fabric/name_index.hpp"

#include <algorithm>
#include <set>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/place.hpp"

namespace rdmakit {
namespace {

/// What a hostlist may call a node: its whole name, the host in "gpu001.cluster mlx5_0" with or without
/// its domain and its adapter, or the switch in "MF0;leaf7:MQM8700/U1".
std::set<std::string> aliases_of(const Node& node) {
  std::set<std::string> aliases;
  for (const std::string& name : {to_lower(node.name), to_lower(node.description)}) {
    const std::string host = name.substr(0, name.find(' '));
    aliases.insert({name, host, std::string(without_domain(host))});
    if (const NodeName words(name); words.words == 2)
      aliases.insert(fmt::format("{} {}", words.host, words.device));
    if (node.plane != 0) aliases.insert(name.substr(0, name.rfind("/u")));
    if (const size_t start = name.find(';'); start != std::string::npos) {
      aliases.insert(name.substr(start + 1, name.find(':', start) - start - 1));
    }
  }
  return aliases;
}

/// A pattern with slashes is for labels such as 1/2/1, so that 1* does not match every one of those.
bool port_matches(const Port& port, std::string_view pattern) {
  if (!has_wildcard(pattern)) return is_called(port, pattern);
  const bool is_for_labels = pattern.find_first_not_of("0123456789*?") != std::string_view::npos;
  return glob_matches(to_lower(pattern), is_for_labels ? to_lower(port.label) : std::to_string(port.number));
}

/// Names and labels may both hold slashes, so each slash is tried as the one between them.
template <class PortsOf>
std::vector<PortRef> find_ports(std::string_view entry, const PortsOf& ports_of,
                                bool (*is_meant)(const Port&, std::string_view)) {
  for (size_t slash = entry.rfind('/'); slash != std::string_view::npos && slash > 0;
       slash = entry.rfind('/', slash - 1)) {
    auto ports = ports_of(entry.substr(0, slash));
    std::erase_if(ports, [&](PortRef port) { return !is_meant(*port, entry.substr(slash + 1)); });
    if (!ports.empty()) return ports;
  }
  return ports_of(entry);
}

}  // namespace

std::optional<Lid> lid_named_by(std::string_view entry) {
  constexpr std::string_view prefix = "lid:";
  if (!equals_ignoring_case(entry.substr(0, prefix.size()), prefix)) return std::nullopt;
  return unicast_lid(parse_unsigned(entry.substr(prefix.size())).value_or(0));
}

bool is_called(const Port& port, std::string_view number_or_label) {
  const auto number = parse_integer(number_or_label);
  return number ? port.number == *number
                : !port.label.empty() && equals_ignoring_case(port.label, number_or_label);
}

NameIndex::NameIndex(const Topology& topology) : topology_(&topology) {
  for (const NodeRef node : topology.nodes()) {
    for (const std::string& alias : aliases_of(*node)) by_alias_.emplace(alias, node);
  }
}

std::vector<PortRef> NameIndex::ports_called(std::string_view entry) const {
  return find_ports(
      entry, [this](std::string_view name) { return ports_of(name); }, is_called);
}

std::vector<PortRef> NameIndex::ports_matching(std::string_view entry) const {
  if (!has_wildcard(entry)) return ports_called(entry);
  return find_ports(
      entry,
      [this](std::string_view name) { return has_wildcard(name) ? ports_of_pattern(name) : ports_of(name); },
      port_matches);
}

std::vector<PortRef> NameIndex::ports_of_pattern(std::string_view pattern) const {
  const std::string lower = to_lower(pattern);
  const std::string start = lower.substr(0, lower.find_first_of("*?[\\"));
  std::set<NodeRef> nodes;
  for (const auto& [alias, node] : by_alias_) {
    if (alias.starts_with(start) && name_matches(lower, alias)) nodes.insert(node);
  }
  std::vector<PortRef> ports;
  for (const NodeRef node : nodes) std::ranges::copy(node.ports(), std::back_inserter(ports));
  return ports;
}

void NameIndex::index_numbers() const {
  if (!by_guid_.empty()) return;
  for (const PortRef port : topology_->ports()) {
    by_guid_[port.node()->guid].push_back(port);
    if (port->port_guid && port->port_guid != port.node()->guid) by_guid_[*port->port_guid].push_back(port);
    if (port->lid) by_base_lid_[*port->lid].push_back(port);
  }
}

std::vector<PortRef> NameIndex::ports_of(std::string_view name) const {
  const std::string lower = to_lower(name);
  if (const auto guid = lower.starts_with("0x") ? parse_hex(lower) : std::nullopt) {
    index_numbers();
    if (by_guid_.contains(*guid)) return by_guid_.at(*guid);
  }
  if (const auto lid = lid_named_by(name)) {
    index_numbers();
    constexpr unsigned highest_lmc = 7;
    for (unsigned lmc = 0; lmc <= highest_lmc; ++lmc) {
      const auto found = by_base_lid_.find(static_cast<Lid>(*lid >> lmc << lmc));
      if (found != by_base_lid_.end() && found->second[0]->answers_at(*lid)) return found->second;
    }
  }
  std::vector<PortRef> ports;
  const auto [first, last] = by_alias_.equal_range(lower);
  for (auto match = first; match != last; ++match) {
    for (const PortRef port : match->second.ports()) ports.push_back(port);
  }
  return ports;
}

}  // namespace rdmakit
