#include "base/sink.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/error.hpp"

namespace rdmakit {
namespace {

/// `| head` ends quietly even when the parent left SIGPIPE ignored, as systemd does.
void die_of_closed_pipe() {
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
}

}  // namespace

void Sink::flush() {
  if (fd_ < 0) return;
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t written = ::write(fd_, rest.data(), rest.size());
    const int error = errno;
    if (written >= 0) {
      rest.remove_prefix(static_cast<size_t>(written));
    } else if (error == EAGAIN) {
      pollfd writable{fd_, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (error != EINTR) {
      if (error == EPIPE) die_of_closed_pipe();
      buffer_.clear();
      throw Failure("cannot write {}: {}", name_, errno_text(error));
    }
  }
  buffer_.clear();
}

}  // namespace rdmakit
