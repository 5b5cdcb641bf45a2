#include "rules/grading.hpp"

#include "base/humanize.hpp"
#include "base/text.hpp"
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

std::string count_text(const Measurement& rise) {
  return fmt::format("{} {}{}{}", rise.name, rise.is_total ? "" : "+", with_commas(rise.count()),
                     rise.is_lower_bound ? " or more" : "");
}

std::string count_and_rate_text(const Measurement& rise) {
  // One or two events have no rate worth the name.
  constexpr uint64_t fewest_for_a_rate = 3;
  if (!rise.seconds || rise.count() < fewest_for_a_rate) return count_text(rise);
  const double rate = static_cast<double>(rise.count()) / *rise.seconds;
  return fmt::format("{} ({}/{}{})", count_text(rise), human_count(rate >= 1 ? rate : rate * 3600),
                     rate >= 1 ? "s" : "h", rise.is_total ? " since boot" : "");
}

}  // namespace rdmakit
