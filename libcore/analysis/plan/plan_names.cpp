#include "analysis/plan/plan_names.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"
#include "model/place.hpp"

namespace rdmakit {

PlanNames::PlanNames(const Topology& topology) : index_(topology) {
  for (const NodeRef node : topology.nodes()) {
    const auto chip = director_chip_of(*node);
    if (!chip || !chip->is_leaf_blade) continue;
    chips_[{chip->chassis, chip->blade, chip->chip}].push_back(node);
    // The name is that of the management module in charge, A or B, and a plan may leave that out.
    if (chip->chassis.ends_with("-a") || chip->chassis.ends_with("-b"))
      chips_[{chip->chassis.substr(0, chip->chassis.size() - 2), chip->blade, chip->chip}].push_back(node);
  }
}

std::vector<NodeRef> PlanNames::nodes_called(const std::string& name) const {
  const auto [known, is_new] = by_name_.try_emplace(name);
  std::vector<NodeRef>& nodes = known->second;
  if (!is_new || name.empty()) return nodes;
  for (const PortRef port : index_.ports_called(name)) {
    if (nodes.empty() || nodes.back() != port.node()) nodes.push_back(port.node());
  }
  sort_as_listed(nodes);
  return nodes;
}

void PlanNames::find_chip(const std::string& chassis, NamedEnd& named) const {
  const auto [blade, chip] = named.words.blade_and_chip.value_or(std::pair(0U, 0U));
  if (const auto found = chips_.find({to_lower(chassis), blade, chip}); found != chips_.end())
    named.nodes = found->second;
  named.name = fmt::format("MF0;{}:director/L{:02}/U{}", chassis, blade, chip);
}

void PlanNames::find_adapter(const std::string& host, const std::string& adapter, NamedEnd& named) const {
  named.others_of_host = nodes_called(host);
  if (named.others_of_host.empty()) named.others_of_host = nodes_called(std::string(without_domain(host)));
  std::erase_if(named.others_of_host, [](NodeRef node) { return node->is_switch(); });
  for (const NodeRef node : named.others_of_host) {
    const NodeName name(node->name);
    if (name.words > 1 && equals_ignoring_case(name.device, adapter)) named.nodes.push_back(node);
  }
  if (!named.nodes.empty()) named.others_of_host.clear();
  // Its host's other adapters are found by the name as the fabric spells it.
  const auto spelt = named.others_of_host.empty() ? std::nullopt : host_of(*named.others_of_host[0]);
  named.name = fmt::format("{} {}", spelt.value_or(host), adapter);
}

NamedEnd PlanNames::look_up(const PlannedEnd& end) const {
  if (end.device.empty() && !end.guid) throw UsageError("the port {} has no device", excerpt(end.port));
  NamedEnd named{.name = end.device};
  try {
    named.words = parse_port_words(end.port, end.device);
  } catch (const UsageError& cause) {
    throw UsageError("the port {} of {} cannot be understood: {}", excerpt(end.port), excerpt(end.device),
                     cause.what());
  }
  const auto words = split(end.device, ' ');
  if (named.words.blade_and_chip) {
    find_chip(end.device, named);
  } else if (named.nodes = nodes_called(end.device); !named.nodes.empty() && named.nodes[0]->is_switch()) {
    if (named.nodes.size() > 1 && director_chip_of(*named.nodes[0]))
      throw UsageError("{} is a director, whose ports are written like 'Blade 16_Port 2/20'",
                       excerpt(end.device));
  } else if (!named.words.adapter.empty() && !words.empty()) {
    named.nodes.clear();
    find_adapter(std::string(words[0]), named.words.adapter, named);
  } else if (named.nodes.empty() && words.size() == 2) {
    find_adapter(std::string(words[0]), std::string(words[1]), named);
  }
  // A name outlasts a replaced adapter, so the GUID counts only where the name does not decide.
  if (end.guid && named.nodes.size() != 1) {
    named.nodes = nodes_called(guid_text(*end.guid));
    named.others_of_host.clear();
  }
  if (named.name.empty()) named.name = guid_text(end.guid.value_or(0));
  named.key = named.nodes.size() == 1 ? guid_text(named.nodes[0]->guid)
              : end.guid              ? guid_text(*end.guid)
                                      : to_lower(named.name);
  return named;
}

}  // namespace rdmakit
