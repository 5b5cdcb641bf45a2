#include "base/stop_signals.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <cerrno>

#include "base/error.hpp"

namespace rdmakit {

StopSignals::StopSignals() {
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGINT);
  sigaddset(&mask, SIGTERM);
  // nohup ignores SIGHUP, and a blocked signal would be queued all the same.
  struct sigaction hangup {};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaddset(&mask, SIGHUP);
  fd_ = Fd(signalfd(-1, &mask, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!fd_) throw Failure("cannot watch for signals: {}", errno_text(errno));
  pthread_sigmask(SIG_BLOCK, &mask, &previous_mask_);
}

StopSignals::~StopSignals() {
  requested();
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

bool StopSignals::requested() {
  signalfd_siginfo signal{};
  while (::read(fd_.get(), &signal, sizeof signal) > 0) requested_ = true;
  return requested_;
}

bool StopSignals::sleep_until(SteadyTime time) {
  while (!requested()) {
    const auto left = std::chrono::nanoseconds(time - SteadyClock::now()).count();
    if (left <= 0) return true;
    const timespec timeout{left / 1'000'000'000, left % 1'000'000'000};
    pollfd readable{fd_.get(), POLLIN, 0};
    if (ppoll(&readable, 1, &timeout, nullptr) == 0) return true;
  }
  return false;
}

}  // namespace rdmakit
