#include "analysis/counters/stored_counters.hpp"

#include "analysis/counters/totals.hpp"
#include "model/delta.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {

void restore_cleared(Sweep& sweep, const FabricState& earlier, const FabricState& later) {
  const PortLookup in_sweep(*sweep.topology);
  const PortLookup in_earlier(*earlier.last.topology);
  for (const auto& [id, carried] : later.carried) {
    const PortRef kept = PortRef(*later.last.topology, id);
    const PortRef port = in_sweep.find(kept);
    if (!port) continue;
    const PortRef before = in_earlier.find(kept);
    const auto found = before ? earlier.carried.find(before.id()) : earlier.carried.end();
    PortSample& sample = sweep.sample(port);
    Delta(found != earlier.carried.end() ? &found->second : nullptr, carried)
        .for_each([&](PortCounter counter, const Change& cleared) {
          // An adapter may count a link-down at each boot, and those would add up to a flap.
          const bool is_from_boots = counter == PortCounter::link_downed && !port.node()->is_switch();
          const auto now = sample.reading(counter);
          if (now && is_fault(describe(counter).info.symptom) && !is_from_boots)
            sample.set(counter, sum_of_counts(now->value, cleared.count), now->saturated);
        });
  }
}

bool is_backfill(const Sweep& sweep, const Sweep& remembered) {
  if (!sweep.time || !remembered.time || *sweep.time > *remembered.time) return false;
  const PortLookup lookup(*remembered.topology);
  size_t risen = 0;
  size_t fallen = 0;
  for (const PortRef port : sweep.topology->ports()) {
    const PortRef known = lookup.find(port);
    if (!known) continue;
    Delta(&remembered.sample(known), sweep.sample(port)).for_each([&](PortCounter, const Change& change) {
      if (!change.is_total && (change.cleared_from || change.count > 0))
        ++(change.cleared_from ? fallen : risen);
    });
  }
  return fallen > risen;
}

}  // namespace rdmakit
