#pragma once

#include "base/clock.hpp"

namespace rdmakit {

/// Times that lie whole intervals after a start, so that the time spent working never adds up to drift.
class Beat {
 public:
  Beat(SteadyTime start, Seconds interval) : start_(start), interval_(steady_duration(interval)) {}

  /// The first one after `now`. Beats that were missed are skipped, not made up for.
  SteadyTime after(SteadyTime now) const { return start_ + ((now - start_) / interval_ + 1) * interval_; }

 private:
  SteadyTime start_;
  SteadyClock::duration interval_;
};

}  // namespace rdmakit
