#pragma once

#include <csignal>

#include "base/clock.hpp"
#include "base/fd.hpp"

namespace rdmakit {

/// While it lives, SIGINT, SIGTERM and SIGHUP ask for an orderly stop instead of ending the process.
/// Create it before any thread, so that they inherit the signal mask.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  bool requested();
  /// False if a stop was requested before the time came.
  bool sleep_until(SteadyTime time);
  /// Becomes readable when a signal arrives.
  int fd() const { return fd_.get(); }

 private:
  sigset_t previous_mask_{};
  Fd fd_;
  bool requested_ = false;
};

}  // namespace rdmakit
