#include "analysis/plan/plan_aliases.hpp"

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/place.hpp"

namespace rdmakit {
namespace {

/// "mlx5_0" of "gpu7 mlx5_0".
std::string adapter_in(std::string_view name) {
  return to_lower(NodeName(name).device);
}

/// A managed switch starts out as "switch-" and the end of its MAC address.
bool is_unnamed(NodeRef node) {
  if (!node->is_switch()) return !host_of(*node);
  const std::string name = short_name_of(*node);
  constexpr std::string_view start = "switch-";
  return has_factory_name(*node) ||
         (name.starts_with(start) && name.size() == start.size() + 6 &&
          name.find_first_not_of("0123456789abcdef", start.size()) == std::string::npos);
}

/// An adapter of the plan, and the adapter of its host that has its cable, if any.
struct PlannedAdapter {
  PlanDevice* device = nullptr;
  std::string name;
  NodeRef in_its_place;
};

/// A host that is on the fabric, but lacks a name that the plan has for one of its adapters.
struct RenamedHost {
  std::string kind;
  std::vector<NodeRef> on_fabric;
  std::vector<PlannedAdapter> adapters;  ///< By name.
};

std::vector<RenamedHost> renamed_hosts(NamedPlan& plan) {
  std::map<std::string, RenamedHost> by_name;
  for (auto& [key, device] : plan.devices) {
    const NamedEnd& end = device.first_end();
    const auto words = split(end.name, ' ');
    if (words.size() != 2 || (device.node && device.node->is_switch())) continue;
    RenamedHost& host = by_name[to_lower(words[0])];
    host.kind = kind_of_name(words[0]);
    if (!end.others_of_host.empty()) host.on_fabric = end.others_of_host;
    const PortRef there = plan.port_in_place_of(*device.ends[0].first, device.ends[0].second);
    host.adapters.push_back({&device, adapter_in(end.name), there ? there.node() : NodeRef()});
  }
  std::vector<RenamedHost> hosts;
  for (auto& [name, host] : by_name) {
    if (host.on_fabric.empty()) continue;
    for (PlannedAdapter& adapter : host.adapters) {
      if (std::ranges::count(host.on_fabric, adapter.in_its_place) == 0) adapter.in_its_place = {};
    }
    std::ranges::sort(host.adapters, natural_less, &PlannedAdapter::name);
    hosts.push_back(std::move(host));
  }
  return hosts;
}

/// With one more adapter for storage, mlx5_0 to 3 are mlx5_1 to 4. All its cables are then there, in order.
/// A single cable in another adapter may well be a mistake.
void accept_renumbering(NamedPlan& plan, const RenamedHost& host) {
  size_t shifted = 0;
  NodeRef previous;
  for (const PlannedAdapter& adapter : host.adapters) {
    const NodeRef node = adapter.in_its_place;
    if (!node || (previous && !natural_less(previous->name, node->name))) return;
    shifted += node != adapter.device->node ? 1U : 0U;
    previous = node;
  }
  const auto is_found = [](const PlannedAdapter& adapter) { return static_cast<bool>(adapter.device->node); };
  if (shifted < 2 || std::ranges::none_of(host.adapters, is_found)) return;
  for (const PlannedAdapter& adapter : host.adapters) plan.claimed.erase(adapter.device->node);
  for (const PlannedAdapter& adapter : host.adapters) {
    PlanDevice& device = *adapter.device;
    device.has_another_name = device.is_any_adapter = device.node != adapter.in_its_place;
    plan.claimed.insert(device.node = adapter.in_its_place);
  }
}

/// For each kind of host, the fabric's name for each of the plan's: mlx5_0 for ibp11s0f0.
using AdapterAliases = std::map<std::string, std::map<std::string, std::string>>;

AdapterAliases usual_aliases(const std::vector<RenamedHost>& hosts) {
  std::map<std::pair<std::string, std::string>, std::multiset<std::string>> votes;
  for (const RenamedHost& host : hosts) {
    for (const PlannedAdapter& adapter : host.adapters) {
      if (adapter.in_its_place && !adapter.device->node)
        votes[{host.kind, adapter.name}].insert(adapter_in(adapter.in_its_place->name));
    }
  }
  constexpr size_t fewest_hosts = 3;
  AdapterAliases aliases;
  for (const auto& [planned, names] : votes) {
    const std::string& median = *std::next(names.begin(), std::ssize(names) / 2);
    if (const size_t count = names.count(median); count >= fewest_hosts && 3 * count > 2 * names.size())
      aliases[planned.first][planned.second] = median;
  }
  return aliases;
}

/// Unlike the place of each adapter, this still shows two cables of a host that have traded places.
void apply_aliases(NamedPlan& plan, const RenamedHost& host,
                   const std::map<std::string, std::string>& aliases) {
  std::set<std::string> usual;
  for (const auto& [planned, real] : aliases) usual.insert(real);
  const bool follows_them = std::ranges::all_of(host.adapters, [&](const PlannedAdapter& adapter) {
    return !adapter.device->node && aliases.contains(adapter.name) &&
           (!adapter.in_its_place || usual.contains(adapter_in(adapter.in_its_place->name)));
  });
  if (!follows_them) return;
  for (const PlannedAdapter& adapter : host.adapters) {
    const auto node = std::ranges::find(host.on_fabric, aliases.at(adapter.name),
                                        [](NodeRef each) { return adapter_in(each->name); });
    if (node == host.on_fabric.end() || !plan.claimed.insert(*node).second) continue;
    adapter.device->node = *node;
    adapter.device->has_another_name = true;
  }
}

/// The nameless node that most of the device's cables lead to. An adapter may also have another name in the
/// plan than its host gives it, but then all of that host's do.
NodeRef node_in_place_of(const NamedPlan& plan, const PlanDevice& device) {
  std::map<NodeRef, size_t> votes;
  size_t all = 0;
  for (const auto& [row, side] : device.ends) {
    const PortRef there = plan.port_in_place_of(*row, side);
    if (!there) continue;
    ++all;
    const NodeRef node = there.node();
    const NamedEnd& end = row->ends[side];
    const auto is_named_in_plan = [&](NodeRef each) { return plan.devices.contains(guid_text(each->guid)); };
    const bool is_renamed = std::ranges::count(end.others_of_host, node) > 0 &&
                            std::ranges::none_of(end.others_of_host, is_named_in_plan);
    const bool fits = node->is_switch() ? end.words.adapter.empty() && !device.is_any_adapter
                                        : end.words.number.value_or(1) <= 2;
    if (!plan.claimed.contains(node) && fits && (is_unnamed(node) || is_renamed)) ++votes[node];
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& each) { return each.second; });
  return best != votes.end() && 2 * best->second > all ? best->first : NodeRef();
}

/// Each node that is identified may identify its neighbours. Those with the most cables go first, since they
/// are the surest.
void identify_by_place(NamedPlan& plan) {
  std::vector<PlanDevice*> unknown;
  for (auto& [key, device] : plan.devices) {
    if (!device.node) unknown.push_back(&device);
  }
  std::ranges::stable_sort(unknown, std::greater(),
                           [](const PlanDevice* device) { return device->ends.size(); });
  constexpr int most_tiers = 8;
  for (int round = 0; round < most_tiers; ++round) {
    const auto found = std::erase_if(unknown, [&](PlanDevice* device) {
      device->node = node_in_place_of(plan, *device);
      if (!device->node) return false;
      device->has_another_name = true;
      device->is_any_adapter = !device->node->is_switch();
      plan.claimed.insert(device->node);
      return true;
    });
    if (found == 0) return;
  }
}

}  // namespace

void identify_by_cabling(NamedPlan& plan) {
  const std::vector<RenamedHost> hosts = renamed_hosts(plan);
  AdapterAliases aliases = usual_aliases(hosts);
  for (const RenamedHost& host : hosts) {
    accept_renumbering(plan, host);
    apply_aliases(plan, host, aliases[host.kind]);
  }
  identify_by_place(plan);
}

}  // namespace rdmakit
