#pragma once

#include <optional>

#include "base/fd.hpp"
#include "net/address.hpp"
#include "net/bytes.hpp"
#include "net/deadline.hpp"
#include "net/endpoint.hpp"

namespace rdmakit::net {

/// A TCP connection that never blocks unless it is given a deadline. Its functions throw Failure.
class Socket {
 public:
  Socket(Fd fd, Endpoint peer);

  int fd() const { return fd_.get(); }
  const Endpoint& peer() const { return peer_; }
  /// This end's IP address, as a RoCE GID would spell it.
  Gid local_address() const;

  /// These return how many bytes they could move, which may be 0.
  size_t read_some(MutableBytes room) const;
  size_t write_some(Bytes bytes) const;
  void read_all(MutableBytes room, Deadline& deadline) const;
  void write_all(Bytes bytes, Deadline& deadline) const;

  /// Makes it read as closed, which wakes any thread that waits on it. Writing still works.
  void stop_reading() const noexcept;
  void hang_up() const noexcept;

 private:
  Fd fd_;
  Endpoint peer_;
};

/// Tries each of the endpoint's addresses in turn.
Socket dial(const Endpoint& endpoint, Patience patience);

class Listener {
 public:
  explicit Listener(const Endpoint& endpoint);

  int fd() const { return fd_.get(); }
  /// Numeric, with the port that the kernel chose if 0 was asked for.
  Endpoint address() const;
  /// Nothing if no client is waiting.
  std::optional<Socket> accept() const;

 private:
  Fd fd_;
};

/// For any kind of socket. Returns whether it took the option.
bool set_option(int fd, int level, int name, int value);

}  // namespace rdmakit::net
