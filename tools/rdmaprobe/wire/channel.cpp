#include "rdmaprobe/wire/channel.hpp"

namespace rdmakit::probe {

pollfd Channel::interest() {
  return {socket_.fd(), static_cast<short>(stream_.outgoing().empty() ? POLLIN : POLLIN | POLLOUT), 0};
}

void Channel::send(Message message) {
  stream_.send(std::move(message));
  flush();
}

void Channel::flush() {
  std::vector<uint8_t>& bytes = stream_.outgoing();
  if (!bytes.empty())
    bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(socket_.write_some(bytes)));
}

std::optional<Message> Channel::receive() {
  for (;;) {
    if (auto message = stream_.next()) return message;
    flush();
    std::array<uint8_t, 16 * 1024> piece;
    const size_t count = socket_.read_some(piece);
    if (count == 0) return std::nullopt;
    stream_.feed(net::Bytes(piece).first(count));
  }
}

Message Channel::wait(std::chrono::milliseconds patience) {
  for (net::Deadline deadline(patience);;) {
    if (auto message = receive()) return std::move(*message);
    pollfd descriptor = interest();
    deadline.wait({&descriptor, 1});
  }
}

}  // namespace rdmakit::probe
