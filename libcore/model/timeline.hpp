#pragma once

#include <optional>
#include <string>

#include "base/clock.hpp"

namespace rdmakit {

/// Moves the times of a clock that was wrong for a while to where they belong.
struct Redating {
  TimeSpan wrong;
  WallClock::duration shift{};

  WallTime operator()(WallTime time) const {
    return time >= wrong.from && time <= wrong.until ? time + shift : time;
  }
};

/// The times of successive readings. A leap of many months may be a long pause or a wrong clock, and only a
/// leap back shows that it was the clock.
struct Timeline {
  struct Leap {
    WallTime from;
    WallTime to;
  };
  /// From one reading to the next.
  struct Step {
    WallTime now;
    Seconds length{};  ///< 0 if the clock leapt or stepped back.
    bool is_leap = false;
    std::optional<Redating> redating;  ///< If the clock has come back from a leap.
  };

  std::optional<WallTime> last;
  std::optional<Leap> leap;  ///< The latest.

  Step advance(WallTime now);
};

/// If a timer's file was last written too long ago to say anything of the present: a sentence that says so.
std::optional<std::string> staleness_of(const std::string& path, WallTime last, WallTime now);

}  // namespace rdmakit
