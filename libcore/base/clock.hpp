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

/// Both ends count.
struct TimeSpan {
  WallTime from;
  WallTime until;
};

inline SteadyClock::duration steady_duration(Seconds span) {
  return std::chrono::duration_cast<SteadyClock::duration>(span);
}

/// Nothing unless both times are known and in order.
std::optional<double> seconds_between(std::optional<WallTime> earlier, std::optional<WallTime> later);
/// A steady moment on the wall clock as that stood at the first call. Times from here stay the right
/// distance apart when the wall clock is set.
WallTime steady_to_wall(SteadyTime time);

/// UTC with milliseconds: 2026-01-31T12:00:00.250Z.
std::string to_rfc3339(WallTime time);
/// Reads a time from 1969 to 2200, in any spelling and with any offset that RFC 3339 allows.
std::optional<WallTime> parse_rfc3339(std::string_view text);
/// A local time as ctime() writes it: Mon Jan  5 09:00:00 2026.
std::optional<WallTime> parse_ctime(std::string_view text);
/// In the local zone: 2026-01-31 13:00:00.
std::string to_local_text(WallTime time);

struct LeadingTime {
  WallTime time;
  size_t length = 0;
  bool has_seconds = false;
  bool is_local = false;
};
/// The date that `text` starts with, and any time of day, AM or PM, and offset or UTC that follow it. A date
/// alone has the hour `bare_hour`. Throws UsageError for a day that does not exist.
std::optional<LeadingTime> leading_time(std::string_view text, std::chrono::hours bare_hour);

inline int64_t to_unix_ms(WallTime time) {
  return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
}
/// Nothing past the years that parse_rfc3339() reads.
std::optional<WallTime> from_unix_ms(int64_t milliseconds);

}  // namespace rdmakit
