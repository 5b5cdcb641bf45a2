#include "rules/fabric/observer.hpp"

#include <algorithm>

#include "model/fabric/event_filter.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/subnets.hpp"
#include "rules/fabric/past.hpp"

namespace rdmakit {
namespace {

bool has_counters(const Facts& facts, PortRef port) {
  return facts.sweep.sample(port)[PortCounter::link_downed].has_value();
}

/// The ends that the sweep is about must have given theirs.
bool has_counters(const Facts& facts, const Link& link) {
  const std::vector<PortRef> ends = link.ends();
  return facts.sweep.selected.contains_any(ends) && std::ranges::all_of(ends, [&](PortRef end) {
           return has_counters(facts, end) || !facts.sweep.selected.contains(end);
         });
}

bool could_see_at(const Facts& facts, const Rule& rule, PortRef port) {
  if (!facts.concerns(port)) return false;
  // No cable is due at a port that has been retired. A node that is down is no longer silent.
  if (port->link_is_down()) return !facts.lost_peer(port) || rule.kind == FindingKind::unreachable;
  if (!port.peer()) return rule.kind == FindingKind::missing && port->link_is_up();
  if (rule.needs == Needs::counters) return has_counters(facts, link_of(port));
  return true;
}

bool could_see_at(const Facts& facts, const Rule& rule, const Place& place) {
  const NodeRef node = facts.sweep.node_of(place);
  if (!node) {
    // The operator's own cabling may have retired it.
    const Sweep* expected = facts.evidence.expected;
    return expected != nullptr && facts.sweep.whole && !expected->node_of(place);
  }
  if (place.port())
    return facts.sweep.port_of(place) && could_see_at(facts, rule, facts.sweep.port_of(place));
  if (rule.needs == Needs::counters)
    return std::ranges::any_of(node.ports(), [&](PortRef port) { return has_counters(facts, port); });
  if (rule.needs == Needs::chassis && readings_of(facts.sweep, node) == NodeReadings()) return false;
  return rule.cause == Cause::lost_switch || facts.is_selected_whole(node);
}

/// A sweep may have read the physical layer of only some ports, so each that showed the fault must be among
/// them.
bool has_read_again(const Facts& facts, const Rule& rule, const FaultPart& part) {
  return std::ranges::all_of(part.measurements, [&](const KeptMeasurement& each) {
    const PortRef port = facts.sweep.port_of(each.at);
    const PortReadings& readings = readings_of(facts.sweep, port);
    const bool is_remark = each.limit.absent();
    return is_remark || !port || port->link_is_down() ||
           (rule.needs == Needs::modules ? readings.module.has_value() : readings.errors.has_value());
  });
}

bool has_subnet_of(const Sweep& sweep, const FaultPart& part) {
  if (part.ends.empty() || part.ends[0].subnet().empty()) return !sweep.has_gap(GapKind::subnet_unread);
  const std::vector<std::string> subnets = subnets_of(*sweep.topology);
  return subnets[0].empty() || std::ranges::count(subnets, part.ends[0].subnet()) > 0;
}

/// The adapter is the last end. A switch's table is not read where there are no partitions.
bool has_read_partitions(const Sweep& sweep, const FaultPart& part) {
  const auto is_read = [&](const Place& end) {
    const PortRef port = sweep.port_of(end);
    return port && sweep.partitions.contains(port.id());
  };
  return !part.ends.empty() && is_read(part.ends.back()) &&
         (is_read(part.ends[0]) || !sweep.is_partitioned());
}

bool could_see(const Facts& facts, const Rule& rule, const FaultPart& part) {
  const Sweep& sweep = facts.sweep;
  // The timer may have options that this run lacks.
  const bool lacks_criteria = facts.evidence.lacks_criteria || !facts.evidence.found_history.empty();
  if (lacks_criteria && part.status != FaultStatus::waiting) return false;
  if (rule.needs == Needs::managers) return sweep.managers && has_subnet_of(sweep, part);
  if (rule.needs == Needs::routes && (!facts.as_read.tables || sweep.has_gap(GapKind::table_query)))
    return false;
  if (rule.needs == Needs::partitions && !has_read_partitions(sweep, part)) return false;
  if ((rule.needs == Needs::modules || rule.needs == Needs::bit_errors) && !has_read_again(facts, rule, part))
    return false;
  if (sweep.cabling_is_cached && rule.kind == FindingKind::miscabled) return false;
  const auto is_seen = [&](const Place& place) { return could_see_at(facts, rule, place); };
  if (part.ends.empty()) return sweep.whole && sweep.selects_every_port() && has_subnet_of(sweep, part);
  // Either end shows a cable.
  return part.ends[0].port() ? std::ranges::any_of(part.ends, is_seen)
                             : std::ranges::all_of(part.ends, is_seen);
}

bool is_down_alone(const Facts& facts, PortRef port) {
  const PortRef far = facts.lost_peer(port);
  if (!far) return false;
  if (far.node()->is_switch()) return static_cast<bool>(facts.present(far.node()));
  if (!facts.rails_of(far.node()).empty()) return true;
  // A host with one link may well be running, and its adapter will show that once it is back.
  const std::string host = facts.place(far).host();
  return host.empty() ||
         std::ranges::none_of(facts.evidence.expected_cabling()->topology->nodes(), [&](NodeRef node) {
           return node != far.node() && node->name.starts_with(host) && facts.place(node).host() == host;
         });
}

bool has_other_serial(const Facts& facts, PortRef port) {
  const auto& module = readings_of(facts.sweep, port).module;
  if (!module || module->serial.empty() || !facts.earlier(port)) return false;
  const auto& former = readings_of(*facts.evidence.baseline, facts.earlier(port)).module;
  return former && module->serial != former->serial;
}

/// Where an error counter was cleared or is stuck, errors may have gone unseen.
std::optional<double> bytes_without_doubt(const Delta<PortCounter>& delta) {
  double bytes = 0;
  bool is_sure = true;
  delta.for_each([&](PortCounter counter, const Change& change) {
    const Symptom symptom = describe(counter).info.symptom;
    if (symptom == Symptom::physical || symptom == Symptom::flap) is_sure = is_sure && change.exact();
    if ((counter == PortCounter::rcv_data || counter == PortCounter::xmit_data) && !change.is_total)
      bytes += static_cast<double>(change.count) * bytes_per_word;
  });
  return is_sure ? std::optional(bytes) : std::nullopt;
}

LinkReading read_link(const Facts& facts, const Places& ends) {
  const auto known = std::ranges::find_if(
      ends, [&](const Place& end) { return static_cast<bool>(facts.sweep.port_of(end)); });
  if (known == ends.end()) return {};
  const PortRef port = facts.sweep.port_of(*known);
  if (port->link_is_down()) return {.is_down = true, .is_down_alone = is_down_alone(facts, port)};
  const Link link = link_of(port);
  if (!link.far || !has_counters(facts, link)) return {};
  LinkReading reading{.was_read = true};
  bool is_sure = true;
  for (const PortRef end : link.ends()) {
    const Delta delta = facts.delta(end);
    const auto bytes = bytes_without_doubt(delta);
    is_sure = is_sure && bytes;
    reading.bytes = std::max(reading.bytes, bytes.value_or(0));
    if (const auto seconds = delta.seconds())
      reading.period = std::min(Seconds(*seconds), reading.period.value_or(Seconds::max()));
    reading.has_restarted = reading.has_restarted || facts.link_downs().started_again(end);
    const bool is_new_node =
        facts.evidence.baseline != nullptr && !facts.earlier(end) && facts.earlier(end.peer());
    reading.was_replaced = reading.was_replaced || has_other_serial(facts, end) || is_new_node;
  }
  if (!is_sure) reading.bytes = 0;
  const PortRef before = facts.earlier(link.near);
  reading.drops_out = before && before->link_is_down() && keeps_dropping_out(facts.evidence, ends);
  return reading;
}

/// Then it also covers what is no longer there.
bool selects_everything(const Sweep& sweep) {
  return sweep.whole && sweep.selects_every_port() && !sweep.has_gap(GapKind::not_found);
}

}  // namespace

Observer fabric_observer(const Facts& facts) {
  return {[&facts](const Rule& rule, const FaultPart& part) { return could_see(facts, rule, part); },
          [&facts](const Places& ends) { return read_link(facts, ends); }};
}

bool concerns_selection(const Place& place, const Facts& facts) {
  const Sweep* expected = facts.evidence.expected_cabling();
  return !place.guid() || selects_everything(facts.sweep) || is_selected(place, facts.sweep) ||
         (expected != nullptr && is_selected(place, *expected));
}

bool concerns_selection(const Fault& fault, const Facts& facts) {
  const Sweep& sweep = facts.sweep;
  if (selects_everything(sweep)) return true;
  const Sweep* expected = facts.evidence.expected_cabling();
  return concerns_selection(fault, sweep) || (expected != nullptr && concerns_selection(fault, *expected));
}

}  // namespace rdmakit
