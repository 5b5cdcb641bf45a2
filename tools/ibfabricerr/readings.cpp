#include "ibfabricerr/readings.hpp"

#include "analysis/counters/half_read.hpp"
#include "analysis/fabric/remembered.hpp"
#include "store/history/event_rows.hpp"

namespace rdmakit::ibfabricerr {

void Readings::step_on(Sweep& kept, WallTime now) {
  step = book->advance(now);
  if (step->redating) kept.redate(*step->redating);
}

void Readings::put_off_half_read_links(const Sweep& kept) {
  if (auto judged = without_half_read_links(sweep, kept)) sweep = std::move(*judged);
}

void Readings::set_baseline(std::optional<Sweep> kept, const ReadPlan& plan) {
  if (auto cabling = book ? remembered_cabling(kept ? *kept : sweep, book->faults) : std::nullopt)
    remembered = as_planned(std::move(*cabling), plan);
  if (!kept) return;
  // Decades would make any rate look harmless.
  if (step && step->is_leap) kept->set_time(std::nullopt);
  baseline = as_planned(std::move(*kept), plan);
}

void Readings::look_back_from(const History::Entry& entry) {
  const WallTime now = step ? step->now : entry.time;
  past = select_past(history->database(), entry.id, {baseline ? baseline->time.value_or(now) : now, now});
}

Readings Readings::narrowed(const ReadPlan& plan) const {
  Readings part{.history = history, .sweep = as_planned(sweep, plan), .past = past, .book = book};
  if (baseline) part.baseline = as_planned(*baseline, plan);
  if (remembered) part.remembered = as_planned(*remembered, plan);
  return part;
}

}  // namespace rdmakit::ibfabricerr
