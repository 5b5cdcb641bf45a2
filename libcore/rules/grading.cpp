#include "rules/grading.hpp"

#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/port_counters.hpp"

namespace rdmakit {

namespace {

constexpr double minute = 60;
constexpr double hour = 3600;

/// Up to an hour, only the rate counts. In a longer time the errors may have come all at once, so the count
/// does too.
bool is_tolerable(const Rise& rise) {
  // The specification's worst allowed bit error rate, 1e-12, comes to about 120 errors an hour on 4X QDR.
  constexpr double errors_an_hour = 120;
  const bool is_slow = rise.seconds && static_cast<double>(rise.count) * hour <=
                                           errors_an_hour * std::min(*rise.seconds, hour);
  return is_slow || is_a_trickle(rise);
}

bool is_severe(const Rise& rise) {
  constexpr uint64_t too_many_for_any_time = 10'000;
  return rise.count >= too_many_for_any_time ||
         static_cast<double>(rise.count) * minute >=
             many_errors * std::max(rise.seconds.value_or(minute), minute);
}

}  // namespace

bool is_a_trickle(const Rise& rise) {
  // About what NVIDIA allows an NDR link.
  constexpr double errors_an_hour = 10;
  constexpr uint64_t too_many = 1000;
  return rise.seconds && rise.count < too_many &&
         static_cast<double>(rise.count) * hour <= errors_an_hour * *rise.seconds;
}

Severity grade_rise(const CounterInfo& counter, const Rise& rise) {
  constexpr uint64_t many_flaps = 3;
  const auto is = [&](PortCounter standard) { return &counter == &describe(standard).info; };

  if (!is_fault(counter.symptom)) return Severity::info;
  if (counter.symptom == Symptom::flap) {
    // One boot of the far end leaves one LinkDowned.
    if (rise.is_total) return rise.count == 1 ? Severity::info : Severity::warning;
    return rise.count >= many_flaps ? Severity::critical : Severity::warning;
  }
  if (counter.symptom != Symptom::physical) return Severity::warning;
  if (is(PortCounter::symbol_errors) && is_tolerable(rise)) return Severity::info;
  return is(PortCounter::link_integrity_errors) || is_severe(rise) ? Severity::critical : Severity::warning;
}

Severity grade_between_checks(const CounterInfo& counter, const Measurement& rise) {
  return grade_rise(counter, {rise.count(), false, std::max(rise.seconds.value_or(0), minute)});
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
  return fmt::format("{} ({}{}/{}{})", count_text(rise), rise.is_lower_bound ? "at least " : "",
                     human_count(rate >= 1 ? rate : rate * 3600), rate >= 1 ? "s" : "h",
                     rise.is_total ? " since boot" : "");
}

}  // namespace rdmakit
