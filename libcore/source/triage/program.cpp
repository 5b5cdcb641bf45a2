#include "source/triage/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <thread>

#include "base/clock.hpp"
#include "base/fd.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

std::string contents_of(const Fd& file) {
  return read_binary_file(fmt::format("/proc/self/fd/{}", file.get()), data_file_limit).text;
}

}  // namespace

std::string output_of(std::vector<std::string> words) {
  constexpr std::chrono::seconds patience{60};
  const Fd output(::memfd_create("output", MFD_CLOEXEC));
  const Fd messages(::memfd_create("messages", MFD_CLOEXEC));
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, messages.get(), STDERR_FILENO);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Failure("cannot run {}: {}", words[0], errno_text(error));
  int status = 0;
  for (const SteadyTime end = SteadyClock::now() + patience; ::waitpid(child, &status, WNOHANG) == 0;) {
    if (SteadyClock::now() > end) {
      ::kill(child, SIGKILL);
      throw Failure("{} gave no answer within {} s", words[0], patience.count());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (status == 0) return contents_of(output);
  const std::string message = contents_of(messages);
  throw Failure("{} failed: {}", words[0], trim(std::string_view(message).substr(0, message.find('\n'))));
}

}  // namespace rdmakit
