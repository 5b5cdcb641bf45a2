#include "cli/child_run.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "analysis/traffic/beat.hpp"
#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/stop_signals.hpp"

namespace rdmakit {
namespace {

constexpr int time_to_end_ms = 500;

struct Child {
  pid_t pid = -1;
  Fd verdict;  ///< Gives the exit code when the work is done, and its end when the process is.
};

[[noreturn]] void be_child(const std::function<int()>& command, pid_t parent, int verdict) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(static_cast<int>(Exit::failure));
  const auto code = static_cast<char>(command());
  // Whoever reads the output must see its end, even if this process lingers.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(stream);
  [[maybe_unused]] const ssize_t told = ::write(verdict, &code, 1);
  ::_exit(code);
}

std::optional<Child> start_child(const std::function<int()>& command) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  Fd read_end(ends[0]);
  const Fd write_end(ends[1]);
  const pid_t parent = ::getpid();
  // A pipe that took the number of a closed standard stream would be mistaken for that stream.
  const pid_t child = read_end.get() > STDERR_FILENO ? ::fork() : -1;
  if (child == 0) be_child(command, parent, write_end.get());
  return child > 0 ? std::optional(Child{child, std::move(read_end)}) : std::nullopt;
}

bool reports_or_ends_soon(const Child& child) {
  pollfd readable{child.verdict.get(), POLLIN, 0};
  return ::poll(&readable, 1, time_to_end_ms) != 0;
}

/// A signal that ended the child ends this process too. With `outlives_it`, only the loss of the reader does.
int await_child(const Child& child, bool outlives_it = false) {
  char code = static_cast<char>(Exit::failure);
  if (TEMP_FAILURE_RETRY(::read(child.verdict.get(), &code, 1)) == 1 && !reports_or_ends_soon(child))
    return code;
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(child.pid, &status, 0)) == child.pid && WIFSIGNALED(status) &&
      (!outlives_it || WTERMSIG(status) == SIGPIPE)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  return code;
}

/// Nothing if a stop was asked for first. The run then gets a moment to finish its file.
std::optional<int> await_child_or_stop(const Child& child, StopSignals& stop) {
  std::array<pollfd, 2> events{{{child.verdict.get(), POLLIN, 0}, {stop.fd(), POLLIN, 0}}};
  TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), -1));
  if (!stop.requested()) return await_child(child, true);
  if (!reports_or_ends_soon(child)) ::kill(child.pid, SIGKILL);
  return std::nullopt;
}

int repeat_in_children(const std::function<int()>& command, Seconds every) {
  // A container's first process gets only the signals that it handles or blocks.
  StopSignals stop;
  const Beat beat(SteadyClock::now(), every);
  for (bool is_first = true; is_first || stop.sleep_until(beat.after(SteadyClock::now())); is_first = false) {
    while (::waitpid(-1, nullptr, WNOHANG) > 0) continue;  // Children that lingered.
    const auto child = start_child(command);
    const auto code = child ? await_child_or_stop(*child, stop) : command();
    if (code == static_cast<int>(Exit::usage) || (is_first && code == static_cast<int>(Exit::failure)))
      return code.value_or(0);
  }
  return static_cast<int>(Exit::done);
}

}  // namespace

int run_in_child(const std::function<int()>& command, std::optional<Seconds> every) {
  if (every) return repeat_in_children(command, *every);
  const auto child = start_child(command);
  // The parent has done nothing that needs winding up.
  if (child) ::_exit(await_child(*child));
  return command();
}

}  // namespace rdmakit
