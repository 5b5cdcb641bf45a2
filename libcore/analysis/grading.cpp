#include "analysis/grading.hpp"

#include "model/port_counters.hpp"

namespace rdmakit {

Severity grade_rise(const CounterInfo& counter, const Rise& rise) {
  // The specification's worst allowed bit error rate, 1e-12, comes to about 120 errors an hour on 4X QDR.
  constexpr double tolerable_errors_per_second = 120.0 / 3600;
  constexpr uint64_t few_errors = 10;
  constexpr uint64_t many_flaps = 3;
  const auto is = [&](PortCounter standard) { return &counter == &describe(standard).info; };

  if (!is_fault(counter.symptom)) return Severity::info;
  if (counter.symptom == Symptom::flap) {
    // One boot of the far end leaves one LinkDowned.
    if (rise.is_total) return rise.count == 1 ? Severity::info : Severity::warning;
    return rise.count >= many_flaps ? Severity::critical : Severity::warning;
  }
  if (counter.symptom != Symptom::physical) return Severity::warning;
  const bool slow = rise.per_second() && *rise.per_second() <= tolerable_errors_per_second;
  if (is(PortCounter::symbol_errors) && slow && rise.count < few_errors) return Severity::info;
  const bool severe = is(PortCounter::link_integrity_errors) || (rise.count >= many_errors && !slow);
  return severe ? Severity::critical : Severity::warning;
}

FindingKind kind_of_rise(const CounterInfo& counter) {
  switch (counter.symptom) {
    case Symptom::physical:
    case Symptom::echo:
      return FindingKind::physical;
    case Symptom::flap:
      return FindingKind::flap;
    case Symptom::config:
      return FindingKind::config;
    case Symptom::congestion:
      return FindingKind::congestion;
    default:
      return &counter == &describe(PortCounter::rcv_switch_relay_errors).info ? FindingKind::config
                                                                              : FindingKind::discard;
  }
}

}  // namespace rdmakit
