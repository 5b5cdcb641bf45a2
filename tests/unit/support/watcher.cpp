#include "unit/support/watcher.hpp"

#include "analysis/counters/events.hpp"
#include "analysis/counters/totals.hpp"
#include "check/engine.hpp"

namespace rdmakit::testing {

Watcher::Watcher(unsigned seed, Shape shape)
    : fabric(shape, seed),
      history_(std::make_shared<History>(scratch_.path("fabric.db"), Database::Access::write)) {
  fabric.age(30, false);
  fabric.pass_time(std::chrono::hours(1));
  watch(2);
}

void Watcher::watch(unsigned sweeps, std::chrono::seconds step) {
  for (; sweeps > 0; --sweeps) {
    fabric.pass_time(step);
    ibfabricerr::Readings readings{.history = history_, .sweep = fabric.sweep(), .book = book};
    Sweep& sweep = readings.sweep;
    const WallTime now = sweep.time.value_or(WallTime());
    for (const NodeRef silent : unread) {
      const NodeRef node = sweep.topology->find_node(silent->guid);
      if (!node) continue;
      for (const PortRef port : node.ports()) sweep.sample(port) = {};
      sweep.gaps.push_back(gap_at(GapKind::counter_query, node));
    }
    sweep.set_time(now);
    FabricState before = state_.value_or(FabricState());
    readings.step_on(before.last, now);
    readings.put_off_half_read_links(before.last);
    std::vector<Event> found;
    if (state_) found = find_events(sweep, before.last, {}, [](PortKey) { return std::nullopt; });
    const FabricState after = advance_state(before, sweep);
    const History::Entry entry = history_->add(sweep, after, SweepOrigin::live, found, UINT64_MAX);
    std::ranges::copy(found, std::back_inserter(events));
    readings.set_baseline(state_ ? std::optional(before.last) : std::nullopt, {});
    readings.look_back_from(entry);
    state_ = after;
    const FabricEvidence evidence{.sweep = sweep,
                                  .baseline = readings.baseline ? &*readings.baseline : nullptr,
                                  .past = readings.past,
                                  .remembered = readings.remembered ? &*readings.remembered : nullptr};
    to_drain_ = places_to_drain(check_fabric(evidence, known, {}, readings.memory()).findings);
  }
}

std::vector<std::string> Watcher::faults() const {
  std::vector<std::string> texts;
  for (const Fault& fault : book->faults) {
    if (!fault.is_real()) continue;
    const FaultPart& lead = fault.lead();
    texts.push_back(fmt::format("{} {} {}",
                                fault.closed_by ? to_string(*fault.closed_by) : to_string(fault.status),
                                lead.rule, lead.ends.empty() ? "" : lead.ends.back().name()));
  }
  return texts;
}

std::vector<std::string> Watcher::hosts_to_drain() const {
  std::set<std::string> hosts;
  for (const Place& place : to_drain_) {
    if (!place.host().empty()) hosts.insert(place.host());
  }
  return {hosts.begin(), hosts.end()};
}

}  // namespace rdmakit::testing
