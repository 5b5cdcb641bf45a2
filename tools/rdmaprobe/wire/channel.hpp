#pragma once

#include <poll.h>

#include "net/socket.hpp"
#include "rdmaprobe/wire/sealed_stream.hpp"

namespace rdmakit::probe {

/// A sealed stream on a socket. Only wait() blocks. Its functions throw Failure.
class Channel {
 public:
  Channel(net::Socket socket, SealedStream::End end, const Key& key)
      : socket_(std::move(socket)), stream_(end, key) {}

  const net::Endpoint& peer() const { return socket_.peer(); }
  /// What to wait for before the next call of receive().
  pollfd interest();

  void send(Message message);
  /// It also sends on what did not fit before.
  std::optional<Message> receive();
  Message wait(std::chrono::milliseconds patience);

 private:
  void flush();

  net::Socket socket_;
  SealedStream stream_;
};

}  // namespace rdmakit::probe
