// The counters and signals of a cable, from those of its planes.

#include <algorithm>

#include "model/delta.hpp"
#include "model/fabric/folding.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {
namespace {

struct PlaneReading {
  PlaneSet plane = 0;
  const PortSample* now = nullptr;
  const PortSample* before = nullptr;
  const PortReadings* signal = nullptr;
  const PortReadings* signal_before = nullptr;
  bool was_away = false;  ///< It is not active now, or was not at the baseline.

  std::optional<Change> change(PortCounter counter) const { return Delta(before, *now)[counter]; }
};

/// One end of a cable, now and at the baseline.
struct FoldedEnd {
  bool is_on_switch = false;
  PlanePorts& ports;
  std::vector<PlaneReading> planes;
  PortSample now;
  PortSample before;
};

bool is_away(PortRef plane) {
  return plane && !plane->may_carry_traffic();
}

void copy_counter(const PortSample* from, PortCounter counter, PortSample& to) {
  if (from == nullptr) return;
  if (const auto value = (*from)[counter]) to.set(counter, *value, from->saturated(counter));
  if (from->invalid(counter)) to.mark_invalid(counter);
}

/// Only a switch is known to count each plane's traffic apart.
bool add_up_traffic(FoldedEnd& end, PortCounter counter, const Change& worst) {
  if (!end.is_on_switch || is_error(describe(counter).info.symptom) || !worst.exact()) return false;
  uint64_t now = 0;
  uint64_t before = 0;
  for (const PlaneReading& plane : end.planes) {
    const auto change = plane.change(counter);
    if (!change || !change->exact() || change->is_total != worst.is_total) continue;
    now += (*plane.now)[counter].value_or(0);
    before += (*plane.now)[counter].value_or(0) - change->count;
  }
  end.now.set(counter, now);
  if (!worst.is_total) end.before.set(counter, before);
  return true;
}

/// A flap is counted on every plane, and an adapter may give the whole cable's errors for each. So errors are
/// never added up.
void fold_counter(FoldedEnd& end, PortCounter counter) {
  const bool counts_errors = is_error(describe(counter).info.symptom);
  const bool counts_drops = describe(counter).info.symptom == Symptom::discard;
  const PlaneReading& worst = *std::ranges::max_element(end.planes, {}, [&](const PlaneReading& plane) {
    // A plane that is down drops all that is routed to it, which says nothing new about the cable.
    const bool is_telling = plane.change(counter) && !(counts_drops && plane.was_away);
    const Change change = plane.change(counter).value_or(Change());
    // Traffic that has started again tells of a restart, however little it is.
    const bool has_fallen = change.cleared_from.has_value();
    return std::tuple(is_telling, !change.is_total, has_fallen && !counts_errors, change.count, change.stuck,
                      has_fallen);
  });
  const auto highest = worst.change(counter);
  if (highest && add_up_traffic(end, counter, *highest)) return;
  copy_counter(worst.now, counter, end.now);
  if (!highest) return;
  copy_counter(worst.before, counter, end.before);
  if (highest->count == 0) return;
  PlaneSet risen = 0;
  bool is_repeated = !end.is_on_switch;
  for (const PlaneReading& plane : end.planes) {
    const auto change = plane.change(counter);
    if (!change || change->is_total != highest->is_total) continue;
    if (change->count > 0) risen |= plane.plane;
    is_repeated = is_repeated && change->count > 0;
  }
  end.ports.risen.at(static_cast<size_t>(counter)) = is_repeated ? 0 : risen;
}

auto badness_of_signal(const PlaneReading& plane) {
  const BitErrors now = plane.signal->errors.value_or(BitErrors());
  const BitErrors before = plane.signal_before->errors.value_or(now);
  const auto value = [](const std::optional<BitErrorRate>& rate) { return rate ? rate->value() : 0; };
  return std::tuple(plane.signal->errors.has_value(), now.symbol_errors > before.symbol_errors,
                    now.effective_errors > before.effective_errors, value(now.symbol), value(now.effective),
                    value(now.raw));
}

std::pair<bool, double> darkness_of(const PlaneReading& plane) {
  const auto& module = plane.signal->module;
  return {module.has_value(),
          module && !module->received.dbm.empty() ? -std::ranges::min(module->received.dbm) : dark_dbm};
}

/// Returns the plane whose bit errors it has taken.
const PlaneReading& fold_signal(FoldedEnd& end, PortRef port, PhysicalLayer& layer) {
  const PlaneReading& worst = *std::ranges::max_element(end.planes, {}, badness_of_signal);
  const PlaneReading& darkest = *std::ranges::max_element(end.planes, {}, darkness_of);
  PortReadings readings = *worst.signal;
  readings.module = darkest.signal->module;
  end.ports.worst_signal = end.is_on_switch ? worst.plane : 0;
  end.ports.darkest = end.is_on_switch ? darkest.plane : 0;
  if (readings != PortReadings()) layer.ports[port.id()] = std::move(readings);
  return worst;
}

/// The hottest chip stands for its switch. Any may be the one that tells of the fans.
void fold_nodes(const FoldedSweep& folded, PhysicalLayer& layer) {
  for (const auto& [id, readings] : folded.read->physical->nodes) {
    const NodeRef box = folded.sweep.topology->find_node(NodeRef(*folded.read->topology, id)->guid);
    if (!box) continue;
    NodeReadings& all = layer.nodes.try_emplace(box.id(), readings).first->second;
    all.fan_rpm.insert(readings.fan_rpm.begin(), readings.fan_rpm.end());
    if (readings.celsius <= all.celsius) continue;
    all.celsius = readings.celsius;
    all.highest_celsius = readings.highest_celsius;
  }
}

void fold_rises_during_read(FoldedSweep& folded) {
  for (const auto& [id, rises] : folded.read->rises_during_read) {
    const PortRef end = folded.end_of({*folded.read->topology, id});
    if (!end) continue;
    PortSample& highest = folded.sweep.rises_during_read[end.id()];
    for (const PortSample::Entry& entry : rises.entries())
      highest.set(entry.key, std::max(entry.value, highest[entry.key].value_or(0)));
  }
}

std::shared_ptr<PhysicalLayer> emptied(const PhysicalLayer& read) {
  return std::make_shared<PhysicalLayer>(
      PhysicalLayer{{}, {}, read.sound_ports / most_planes, read.is_one_turn, read.ran_out_of_time});
}

}  // namespace

void fold_readings(FoldedSweep& now, FoldedSweep* baseline) {
  const Sweep& read = *now.read;
  const Sweep& read_before = baseline != nullptr ? *baseline->read : read;
  const PortLookup lookup(*read_before.topology);
  if (read.physical) now.sweep.physical = now.physical = emptied(*read.physical);
  for (const PortRef port : now.sweep.topology->ports()) {
    FoldedEnd end{port.node()->is_switch(), now.ends[index_of(port.id())]};
    PortRef former;
    for (unsigned index = 0; index < most_planes; ++index) {
      const PortRef plane = end.ports.by_plane.at(index);
      if (!plane) continue;
      const PortRef before = baseline != nullptr ? lookup.find(plane) : PortRef();
      if (before && !former) former = baseline->end_of(before);
      end.planes.push_back({static_cast<PlaneSet>(1U << index), &read.sample(plane),
                            before ? &read_before.sample(before) : nullptr, &readings_of(read, plane),
                            &readings_of(read_before, before), is_away(plane) || is_away(before)});
      end.now.time = std::max(end.now.time, read.sample(plane).time);
      if (before) end.before.time = std::max(end.before.time, read_before.sample(before).time);
    }
    for (const PortCounterInfo& counter : port_counters()) fold_counter(end, counter.id);
    if (former && !end.now.empty()) baseline->sweep.sample(former) = std::move(end.before);
    now.sweep.sample(port) = std::move(end.now);
    if (!now.physical) continue;
    const PlaneReading& worst = fold_signal(end, port, *now.physical);
    if (former && baseline->physical)
      baseline->physical->ports[former.id()].errors = worst.signal_before->errors;
  }
  if (now.physical) fold_nodes(now, *now.physical);
  fold_rises_during_read(now);
}

}  // namespace rdmakit
