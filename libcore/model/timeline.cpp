#include "model/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace rdmakit {

Timeline::Step Timeline::advance(WallTime now) {
  constexpr std::chrono::days longest_step{90};
  const WallTime before = std::exchange(last, now).value_or(now);
  if (std::chrono::abs(now - before) <= longest_step)
    return {now, std::max<Seconds>(now - before, Seconds::zero())};
  if (!leap || now < leap->from || now - leap->from > longest_step) {
    leap = {before, now};
    return {.now = now, .is_leap = true};
  }
  // The readings in between keep their distances, and go to the middle of the time that is missing.
  const TimeSpan wrong{std::min(leap->to, before), std::max(leap->to, before)};
  const auto missing = (now - leap->from) - (wrong.until - wrong.from);
  const auto margin = std::chrono::floor<std::chrono::milliseconds>(std::max(missing, {}) / 2);
  leap.reset();
  return {now, margin, false, Redating{wrong, now - margin - wrong.until}};
}

std::optional<std::string> staleness_of(const std::string& path, WallTime last, WallTime now) {
  constexpr std::chrono::minutes oldest_fresh{10};
  if (std::chrono::abs(now - last) <= oldest_fresh) return std::nullopt;
  return fmt::format("{} is stale: its last reading is from {}", path, to_local_text(last));
}

}  // namespace rdmakit
