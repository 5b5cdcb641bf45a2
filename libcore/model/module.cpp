#include "model/module.hpp"

#include <algorithm>
#include <cmath>

namespace rdmakit {

double to_hundredths(double value) {
  return std::round(value * 100) / 100 + 0.0;  // The sum turns -0 into 0.
}

double dbm_of_microwatts(double microwatts) {
  return microwatts > 0 ? to_hundredths(std::max(dark_dbm, 10 * std::log10(microwatts / 1000))) : dark_dbm;
}

std::optional<AlarmLimits> light_limits(std::optional<double> low_dbm, std::optional<double> high_dbm) {
  // Every optic of InfiniBand works at some level between these two.
  constexpr double faint = -10;
  constexpr double bright = 2;
  if (!low_dbm || !high_dbm || *low_dbm >= *high_dbm || *low_dbm > bright || *high_dbm < faint)
    return std::nullopt;
  return AlarmLimits{*low_dbm, *high_dbm};
}

std::optional<double> heat_limit(std::optional<double> celsius) {
  constexpr double lowest = 50;
  return celsius >= lowest ? possible_celsius(celsius) : std::nullopt;
}

std::optional<double> possible_celsius(std::optional<double> celsius) {
  // A sensor that is absent reads 0, or an end of its range.
  if (!celsius || *celsius == 0 || *celsius <= -40 || *celsius >= 127) return std::nullopt;
  return to_hundredths(*celsius);
}

}  // namespace rdmakit
