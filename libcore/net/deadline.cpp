#include "net/deadline.hpp"

#include <algorithm>
#include <cerrno>

namespace rdmakit::net {

void Deadline::wait(std::span<pollfd> descriptors) {
  using std::chrono::milliseconds;
  for (;;) {
    milliseconds left(-1);
    if (patience_) {
      const SteadyTime now = SteadyClock::now();
      if (!start_) start_ = now;
      left = std::max(std::chrono::ceil<milliseconds>(*start_ + *patience_ - now), milliseconds(0));
    }
    const int ready = poll(descriptors.data(), descriptors.size(), static_cast<int>(left.count()));
    if (ready > 0) return;
    if (ready == 0) throw TimedOut("no answer within {} ms", patience_.value_or(left).count());
    if (errno != EINTR) throw Failure("cannot wait for the connection: {}", errno_text(errno));
  }
}

void Deadline::wait(int fd, short events) {
  pollfd descriptor{fd, events, 0};
  wait({&descriptor, 1});
}

}  // namespace rdmakit::net
