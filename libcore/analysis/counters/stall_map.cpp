#include "analysis/counters/stall_map.hpp"

#include "analysis/fabric/facts.hpp"
#include "model/fabric/paths.hpp"
#include "model/fabric/switch_graph.hpp"

namespace rdmakit {
namespace {

/// A root may wait less than its victims do, since they share it.
constexpr double least_stall_of_root = 0.005;
constexpr double least_part_of_victim = 0.1;
constexpr double large_part = 0.25;
constexpr size_t fewest_victims = 2;

Sending measure_sending(const Facts& facts, PortRef port) {
  const Delta delta = facts.delta(port);
  const auto rate = port.peer() ? link_of(port).rate() : std::nullopt;
  if (!rate || !(delta.seconds() > 0.0)) return {};
  const double could_send = data_bytes_per_second(rate->width, rate->speed) * *delta.seconds();
  const auto is_rise = [](const std::optional<Change>& change) {
    return change && !change->is_total && !change->blind && !change->cleared_from;
  };
  Sending sending;
  if (const auto sent = delta[PortCounter::xmit_data]; is_rise(sent) && sent->exact())
    sending.utilization = static_cast<double>(sent->count) * bytes_per_word / could_send;
  const auto waits = delta[PortCounter::xmit_wait];
  if (!is_rise(waits)) return sending;
  constexpr double shortest_tick = 8;
  const auto tick = bytes_per_wait_count(port);
  sending.stalled =
      std::min(1.0, static_cast<double>(waits->count) * tick.value_or(shortest_tick) / could_send);
  sending.is_measured = true;
  sending.share_is_known = tick.has_value();
  const auto allowed = facts.evidence.thresholds[PortCounter::xmit_wait].allowed_in(delta.seconds()).number();
  sending.is_stalled = sending.stalled >= noticeable_stall || (allowed && waits->count > *allowed);
  return sending;
}

bool leads_to_adapter(PortRef port) {
  return !port.peer().node()->is_switch();
}

}  // namespace

StallMap::StallMap(const Facts& facts) {
  if (facts.evidence.baseline == nullptr || facts.evidence.suppressed.contains(PortCounter::xmit_wait))
    return;
  const Topology& topology = *facts.sweep.topology;
  std::vector<PortRef> stalled;
  sendings_.reserve(topology.port_count());
  for (const PortRef port : topology.ports()) {
    if (sendings_.emplace_back(measure_sending(facts, port)).is_stalled) stalled.push_back(port);
  }
  if (stalled.empty()) return;
  std::vector<NodeRef> leaves;
  for (const Endpoint& adapter : all_adapters(topology)) leaves.push_back(adapter.first_switch());
  heights_ = SwitchGraph(topology).distances_from(leaves).by_node;

  sort_as_listed(stalled);
  for (const PortRef port : stalled) {
    if (const PortRef root = root_downstream_of(port, 0); root && root != port)
      roots_[root].victims.push_back(port);
  }
  const auto has_too_few = [](const auto& entry) { return entry.second.victims.size() < fewest_victims; };
  std::vector<PortRef> found;
  for (const auto& entry : roots_) {
    if (!has_too_few(entry)) found.push_back(entry.first);
  }
  for (const PortRef root : found) add_siblings(root, found);
  std::erase_if(roots_, has_too_few);
  for (const auto& [port, root] : roots_) {
    explained_.insert(port);
    for (const PortRef victim : root.victims) explained_.insert(victim);
    for (const PortRef sibling : root.full_siblings) explained_.insert(sibling);
  }
}

/// The ports by which what `port` sends can leave the next switch. Routes never turn up again once they go
/// down.
std::vector<PortRef> StallMap::exits_after(PortRef port) const {
  const auto height = [&](PortRef at) { return heights_[index_of(at.node().id())]; };
  const PortRef entry = port.peer();
  const bool goes_down = port.node()->is_switch() && height(entry) < height(port);
  std::vector<PortRef> exits = entry.node().ports();
  std::erase_if(exits, [&](PortRef exit) {
    return !exit.peer() || exit.peer().node() == port.node() ||
           (goes_down && !leads_to_adapter(exit) && height(exit.peer()) > height(exit));
  });
  return exits;
}

/// Nothing if the stall cannot be followed to an end.
PortRef StallMap::root_downstream_of(PortRef port, unsigned depth) {
  if (sending(port).is_full() || leads_to_adapter(port)) return port;
  constexpr unsigned longest_path = 64;
  // The entry stays empty while it is being followed, which ends a cycle.
  if (const auto [known, is_new] = root_of_.try_emplace(port); !is_new || depth == longest_path)
    return known->second;
  const auto rank = [&](PortRef exit) {
    const Sending its = sending(exit);
    const bool is_enough = its.stalled >= sending(port).stalled * least_part_of_victim;
    if (!its.is_full() && its.is_stalled && its.stalled >= sending(port).stalled * large_part)
      return std::pair(3, its.stalled);
    if (its.is_busy()) return std::pair(2, *its.utilization);
    return std::pair(is_enough && its.stalled >= least_stall_of_root ? 1 : 0, its.stalled);
  };
  std::vector<PortRef> exits = exits_after(port);
  std::erase_if(exits, [&](PortRef exit) { return rank(exit).first == 0; });
  std::stable_sort(exits.begin(), exits.end(), [&](PortRef a, PortRef b) { return rank(a) > rank(b); });
  for (const PortRef exit : exits) {
    if (const PortRef root = root_downstream_of(exit, depth + 1)) return root_of_[port] = root;
  }
  return root_of_[port] = sending(port).is_busy() ? port : PortRef();
}

/// Counters do not say which input feeds which exit, so exits that do as badly as the root share the blame.
void StallMap::add_siblings(PortRef root, const std::vector<PortRef>& found) {
  const Sending own = sending(root);
  const auto ports = root.node().ports();
  roots_.at(root).unmeasured_exits =
      static_cast<size_t>(std::count_if(ports.begin(), ports.end(), [&](PortRef exit) {
        return exit != root && exit.peer() && !sending(exit).is_measured;
      }));
  for (const PortRef exit : ports) {
    if (!exit.peer() || std::ranges::binary_search(found, exit) ||
        leads_to_adapter(exit) != leads_to_adapter(root))
      continue;
    const Sending its = sending(exit);
    if (own.is_full() && its.is_full()) roots_.at(root).full_siblings.push_back(exit);
    if (leads_to_adapter(exit) && !own.is_full() && !its.is_full() && its.is_stalled &&
        its.stalled >= own.stalled * large_part) {
      Root& sibling = roots_[exit];
      if (sibling.victims.size() >= fewest_victims) continue;
      std::ranges::copy_if(roots_.at(root).victims, std::back_inserter(sibling.victims),
                           [&](PortRef victim) { return victim != exit.peer(); });
      sibling.unmeasured_exits = roots_.at(root).unmeasured_exits;
    }
  }
}

}  // namespace rdmakit
