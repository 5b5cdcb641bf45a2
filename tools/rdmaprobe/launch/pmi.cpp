#include "rdmaprobe/launch/pmi.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "net/socket.hpp"

// Each request and each reply is one line of NAME=VALUE words.
namespace rdmakit::probe {
namespace {

std::string ask_launcher(const net::Socket& socket, std::string request, std::string_view wanted = "cmd") {
  constexpr std::chrono::minutes patience{2};
  constexpr size_t longest_reply = 4096;
  net::Deadline deadline(patience);
  request += '\n';
  socket.write_all({reinterpret_cast<const uint8_t*>(request.data()), request.size()}, deadline);
  std::string reply;
  for (uint8_t byte = 0; byte != '\n' && reply.size() < longest_reply; reply += static_cast<char>(byte))
    socket.read_all({&byte, 1}, deadline);
  for (const std::string_view word : split(reply, ' ')) {
    if (word.starts_with("rc=") && word != "rc=0") break;
    if (word.starts_with(fmt::format("{}=", wanted))) return std::string(word.substr(wanted.size() + 1));
  }
  throw Failure("it answered {}", excerpt(trim(reply)));
}

}  // namespace

std::string share_over_pmi(int fd, uint32_t rank, const std::string& text) try {
  const net::Socket socket(Fd(::fcntl(fd, F_DUPFD_CLOEXEC, 0)), {});
  ask_launcher(socket, "cmd=init pmi_version=1 pmi_subversion=1");
  const std::string entry =
      fmt::format("kvsname={} key=rdmaprobe", ask_launcher(socket, "cmd=get_my_kvsname", "kvsname"));
  if (rank == 0) ask_launcher(socket, fmt::format("cmd=put {} value={}", entry, text));
  ask_launcher(socket, "cmd=barrier_in");
  std::string shared = ask_launcher(socket, "cmd=get " + entry, "value");
  ask_launcher(socket, "cmd=finalize");
  return shared;
} catch (const Failure& error) {
  throw Failure("cannot ask the launcher where rank 0 runs: {}; give --leader", error.what());
}

}  // namespace rdmakit::probe
