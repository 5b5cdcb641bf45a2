#pragma once

#include <vector>

#include "ibkv/net.hpp"
#include "ibkv/transport/channel.hpp"
#include "net/mapping.hpp"
#include "net/socket.hpp"

namespace rdmakit::kv {

/// The baseline: the same messages, framed on a TCP stream. The socket must outlive it.
class TcpChannel final : public Channel {
 public:
  TcpChannel(const Socket& socket, Window window, Patience patience);

  static size_t memory_for(const Window& window);

  MutableBytes send_buffer() override;
  void send(size_t length) override;
  void flush() override;
  std::span<const Bytes> receive() override;

 private:
  /// Bytes that are added at the end and taken from the start.
  struct Queue {
    MutableBytes memory;
    size_t start = 0;
    size_t end = 0;

    Bytes contents() const { return memory.subspan(start, end - start); }
    /// The free space at the end, after moving the contents if that leaves less than `wanted`.
    MutableBytes room(size_t wanted);
  };

  /// False at a goodbye.
  bool take_messages();

  const Socket& socket_;
  Window window_;
  Patience patience_;
  Mapping memory_;
  Queue incoming_;
  Queue outgoing_;
  std::vector<Bytes> received_;
};

}  // namespace rdmakit::kv
