#include "analysis/counters/half_read.hpp"

#include <algorithm>
#include <set>

#include "analysis/counters/link_down_limits.hpp"
#include "analysis/counters/link_downs.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {
namespace {

/// An end that has long been silent may stay so, and must not hide what the other end counts.
bool is_worth_waiting_for(PortRef kept_end, const Sweep& baseline, const Sweep& sweep) {
  if (!kept_end) return false;
  const PortSample& last = baseline.sample(kept_end);
  return last[PortCounter::link_downed] &&
         (last.time == baseline.time ||
          seconds_between(last.time, sweep.time).value_or(0) <= LinkDownLimits::longest_wait_seconds);
}

/// Errors of the signal mean the same whatever the far end counted, and are urgent.
void keep_only_damage(PortSample& sample, const PortSample& before) {
  const PortSample whole = sample;
  Delta(&before, whole).for_each([&](PortCounter counter, const Change& change) {
    if (describe(counter).info.symptom != Symptom::physical || change.cleared_from) sample.erase(counter);
  });
}

}  // namespace

std::optional<Sweep> without_half_read_links(const Sweep& sweep, const Sweep& baseline) {
  const PortLookup earlier(*baseline.topology);
  std::set<PortRef> put_off;
  for (const PortRef port : sweep.topology->ports()) {
    if (port->link_is_down() || (port.peer() && sweep.sample(port.peer())[PortCounter::link_downed]))
      continue;
    const PortRef before = earlier.find(port);
    if (!before || !is_worth_waiting_for(before.peer(), baseline, sweep)) continue;
    const Delta delta(&baseline.sample(before), sweep.sample(port));
    const Change downs = delta[PortCounter::link_downed].value_or(Change());
    const bool started_again = has_started_again(delta);
    if (started_again || (downs.count > 0 && !downs.is_total)) put_off.insert(port);
    // Alone, the empty ports of a switch that has restarted would look like a clear.
    for (const PortRef other : started_again ? port.node().ports() : std::vector<PortRef>()) {
      const PortRef kept = earlier.find(other);
      if (!other.peer() && kept && !kept.peer()) put_off.insert(other);
    }
  }
  if (put_off.empty()) return std::nullopt;
  Sweep judged = sweep;
  for (const PortRef port : put_off)
    keep_only_damage(judged.sample(port), baseline.sample(earlier.find(port)));
  return judged;
}

}  // namespace rdmakit
