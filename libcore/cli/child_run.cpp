#include "cli/child_run.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace rdmakit {
namespace {

constexpr int time_to_end_ms = 500;

[[noreturn]] void be_child(const std::function<int()>& tool_main, pid_t parent, int verdict) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(static_cast<int>(Exit::failure));
  const auto code = static_cast<char>(tool_main());
  // Whoever reads the output must see its end, even if this process lingers.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(stream);
  [[maybe_unused]] const ssize_t told = ::write(verdict, &code, 1);
  ::_exit(code);
}

int await_child(pid_t child, int verdict) {
  char code = static_cast<char>(Exit::failure);
  if (TEMP_FAILURE_RETRY(::read(verdict, &code, 1)) == 1) {
    pollfd ended{verdict, POLLIN, 0};
    if (::poll(&ended, 1, time_to_end_ms) == 0) return code;
  }
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) == child && WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  return code;
}

}  // namespace

int run_in_child(const std::function<int()>& tool_main) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return tool_main();
  Fd read_end(ends[0]);
  Fd write_end(ends[1]);
  const pid_t parent = ::getpid();
  // A pipe that took the number of a closed standard stream would be mistaken for that stream.
  const pid_t child = read_end.get() > STDERR_FILENO ? ::fork() : -1;
  if (child == 0) be_child(tool_main, parent, write_end.get());
  write_end = Fd();
  // The parent has done nothing that needs winding up.
  if (child > 0) ::_exit(await_child(child, read_end.get()));
  read_end = Fd();
  return tool_main();
}

}  // namespace rdmakit
