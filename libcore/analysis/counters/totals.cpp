#include "analysis/counters/totals.hpp"

#include <algorithm>

#include "analysis/counters/link_downs.hpp"
#include "model/delta.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/port_lookup.hpp"
#include "model/fabric/subnets.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {
namespace {

/// The port's place in the new state, unselected if it is new there. It keeps the GUID under which it is
/// already known, since saved text may give a port GUID in place of the node's.
PortRef kept_port_of(SweepBuilder& state, PortRef port, const PortLookup& known_ports) {
  const PortRef earlier = known_ports.find(port);
  const NodeRef node = state.add_node((earlier ? earlier : port).node()->guid);
  if (!port.node()->name.empty()) state.edit(node).name = port.node()->name;
  if (port.node()->type != NodeType::unknown) state.edit(node).type = port.node()->type;
  if (port.node()->plane != 0) {
    state.edit(node).plane = port.node()->plane;
    state.edit(node).system_guid = port.node()->system_guid;
  }
  const PortRef kept_port = state.add_far_end(node, port->number);
  state.edit(kept_port).subnet = port->subnet;
  if (!port->label.empty()) state.edit(kept_port).label = port->label;
  return kept_port;
}

PortRef remember_link(SweepBuilder& state, PortRef port, const PortLookup& known_ports) {
  const PortRef kept_port = kept_port_of(state, port, known_ports);
  state.sweep().selected.insert(kept_port);
  if (port->port_guid) state.edit(kept_port).port_guid = port->port_guid;
  state.edit(kept_port).state = port->state;
  if (port->rate) state.edit(kept_port).rate = port->rate;
  // A link that is up, with a far end that did not answer, probably still leads where it did.
  if (port.peer()) state.connect(kept_port, kept_port_of(state, port.peer(), known_ports));
  if (!port.peer() && port->link_is_down()) state.disconnect(kept_port);
  return kept_port;
}

void take_sample(PortSample& kept, const PortSample& now, PortSample& carried) {
  Delta(&kept, now).for_each([&](PortCounter counter, const Change& change) {
    if (change.cleared_from)
      carried.set(counter, sum_of_counts(carried[counter].value_or(0), *change.cleared_from));
    // A mere lower bound must not replace a higher reading, or the total would fall.
    if (!change.blind || now[counter] > kept[counter])
      kept.set(counter, *now[counter], now.saturated(counter));
  });
  if (now[PortCounter::link_downed]) kept.time = now.time;
}

/// A link's change is remembered at once, so an end that was not read must keep it for when it is.
uint8_t still_due(PortRef port, const Sweep& sweep, const PortLookup& known_ports) {
  if (sweep.sample(port)[PortCounter::link_downed]) return 0;
  return static_cast<uint8_t>(
      link_downs_due(link_of(port), [&](PortRef end) { return known_ports.find(end); }));
}

/// A failover may pass through a run that finds no master, so the last one is kept beside those that are
/// silent.
std::optional<SubnetManagers> managers_to_remember(const std::optional<SubnetManagers>& before,
                                                   const Sweep& sweep) {
  if (!sweep.managers) return before;
  SubnetManagers kept;
  for (const std::string& subnet : subnets_of(*sweep.topology)) {
    SubnetManagers now = managers_on(subnet, sweep.managers);
    if (masters_among(now).empty()) {
      std::ranges::copy(masters_among(managers_on(subnet, before)), std::back_inserter(kept));
      std::erase_if(now, [](const SubnetManager& each) { return !each.is_silent(); });
    }
    std::ranges::copy(now, std::back_inserter(kept));
  }
  return kept;
}

/// Only what a later sweep is compared with.
void remember_readings(PhysicalLayer& kept, PortRef kept_port, const PortReadings& now) {
  if (now.module && !now.module->serial.empty())
    kept.ports[kept_port.id()].module = Module{.serial = now.module->serial};
  if (!now.errors) return;
  auto& errors = kept.ports[kept_port.id()].errors;
  const BitErrors counts{now.errors->milliseconds, now.errors->effective_errors, now.errors->symbol_errors};
  // The first reading with these counts stays, so that a quiet time adds up.
  const bool is_quiet = errors && errors->effective_errors == counts.effective_errors &&
                        errors->symbol_errors == counts.symbol_errors &&
                        errors->milliseconds <= counts.milliseconds;
  if (!is_quiet) errors = counts;
}

}  // namespace

uint64_t sum_of_counts(uint64_t a, uint64_t b) {
  return std::min(a + b, all_ones(63));
}

FabricState advance_state(const FabricState& before, const Sweep& sweep) {
  const PortLookup known_ports(*before.last.topology);
  FabricState after;
  SweepBuilder last;
  PhysicalLayer physical;
  const auto time = sweep.counter_time();
  last.sweep().time = time;
  last.sweep().managers = managers_to_remember(before.last.managers, sweep);
  for (const PortRef port : before.last.topology->ports()) {
    const PortSample& sample = before.last.sample(port);
    // Two sweeps must agree on its age, since one may have a wrong clock.
    const auto age = seconds_between(sample.time, std::min(time, before.last.time));
    const bool is_forgotten = Seconds(age.value_or(0)) > state_retention &&
                              !sweep.topology->find_port(port.node()->guid, port->number);
    if (!before.last.selected.contains(port) || is_forgotten) continue;
    const PortRef kept_port = remember_link(last, port, known_ports);
    last.sweep().sample(kept_port) = sample;
    last.edit(kept_port).link_downs_due = port->link_downs_due;
    if (const auto carried = before.carried.find(port.id()); carried != before.carried.end())
      after.carried[kept_port.id()] = carried->second;
    remember_readings(physical, kept_port, readings_of(before.last, port));
  }
  for (const PortRef port : sweep.topology->ports()) {
    if (!sweep.selected.contains(port)) continue;
    const PortRef kept_port = remember_link(last, port, known_ports);
    last.edit(kept_port).link_downs_due = still_due(port, sweep, known_ports);
    take_sample(last.sweep().sample(kept_port), sweep.sample(port), after.carried[kept_port.id()]);
    if (after.carried[kept_port.id()].empty()) after.carried.erase(kept_port.id());
    remember_readings(physical, kept_port, readings_of(sweep, port));
  }
  // What has long been gone must not keep a name alive, and pass for a subnet that was lost.
  const bool is_one_subnet = subnets_of(*sweep.topology).back().empty();
  for (const PortRef port : is_one_subnet ? last.topology().ports() : std::vector<PortRef>())
    last.edit(port).subnet.clear();
  if (!physical.ports.empty())
    last.sweep().physical = std::make_shared<const PhysicalLayer>(std::move(physical));
  after.last = std::move(last).finish();
  return after;
}

void apply_totals(Sweep& sweep, const FabricState& state) {
  sweep.totals = true;
  const PortLookup remembered(*state.last.topology);
  for (const PortRef port : sweep.topology->ports()) {
    const PortRef kept_port = remembered.find(port);
    if (!kept_port) continue;
    const auto carried = state.carried.find(kept_port.id());
    PortSample& sample = sweep.sample(port);
    for (const PortSample::Entry entry : sample.entries()) {
      if (!entry.known) continue;
      const uint64_t cleared = carried != state.carried.end() ? carried->second[entry.key].value_or(0) : 0;
      const uint64_t held = state.last.sample(kept_port)[entry.key].value_or(entry.value);
      sample.set(entry.key, sum_of_counts(held, cleared), entry.saturated);
      if (entry.invalid) sample.mark_invalid(entry.key);
    }
  }
}

}  // namespace rdmakit
