#pragma once

#include <poll.h>

#include <optional>
#include <span>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace rdmakit::net {

/// How long to wait for a peer. Nothing means for as long as it stays connected.
using Patience = std::optional<std::chrono::milliseconds>;

/// The peer has not answered in time.
class TimedOut : public Failure {
 public:
  using Failure::Failure;
};

/// One spell of waiting. Its time runs from the first wait(), so a path that need not wait reads no clock.
class Deadline {
 public:
  explicit Deadline(Patience patience) : patience_(patience) {}

  /// Sleeps until a descriptor is ready. Throws TimedOut once the patience is spent.
  void wait(std::span<pollfd> descriptors);
  void wait(int fd, short events);

 private:
  Patience patience_;
  std::optional<SteadyTime> start_;
};

}  // namespace rdmakit::net
