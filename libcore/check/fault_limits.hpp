#pragma once

#include "base/clock.hpp"

namespace rdmakit {

/// The times and amounts by which faults open and close. Those that a timer's run should just pass are a
/// little short of whole minutes, since runs do not come on the second.
struct FaultLimits {
  /// A host's links go down one by one as it shuts down, and one lost reply is no silence.
  static constexpr Seconds time_to_settle{110};
  /// A large GPU server needs a quarter of an hour to boot.
  static constexpr Seconds time_to_boot{17 * 60 - 10};
  /// What happened at one moment stays open for so long.
  static constexpr Seconds time_to_notice{15 * 60};
  /// A link that is down for so long, while its two nodes run, has been worked on.
  static constexpr Seconds shortest_repair{110};
  /// One error would be due in an eighth of this at the worst rate that the standard allows.
  static constexpr double bytes_to_prove = 1e12;
  static constexpr Seconds clean_time_without_repair{24 * 3600};
  /// Management and IP traffic keep an idle link below this.
  static constexpr double idle_bytes_per_second = 1e6;
  /// A fault that comes back within this time counts as opened once more.
  static constexpr std::chrono::hours relapse{24};
  /// A book is read and written by every run, so it keeps only so many closed faults.
  static constexpr size_t most_closed = 200;
};

}  // namespace rdmakit
