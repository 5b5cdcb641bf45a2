#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace rdmakit {

using Seconds = std::chrono::duration<double>;
using SteadyClock = std::chrono::steady_clock;
using SteadyTime = SteadyClock::time_point;
using WallClock = std::chrono::system_clock;
using WallTime = WallClock::time_point;

inline SteadyClock::duration steady_duration(Seconds span) {
  return std::chrono::duration_cast<SteadyClock::duration>(span);
}

/// UTC with milliseconds: 2026-01-31T12:00:00.250Z.
std::string to_rfc3339(WallTime time);
/// Reads UTC times from 1970 to 2200, with or without a fraction.
std::optional<WallTime> parse_rfc3339(std::string_view text);

}  // namespace rdmakit
