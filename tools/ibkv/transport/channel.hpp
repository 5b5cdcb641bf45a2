#pragma once

#include <algorithm>

#include "ibkv/wire/greeting.hpp"

namespace rdmakit::kv {

/// Carries whole messages in order, within a Window, without allocating. Its functions throw Failure when
/// the peer or the path fails, and WireError when the peer's messages can no longer be told apart.
class Channel {
 public:
  virtual ~Channel() = default;

  /// Where to build the next message.
  virtual MutableBytes send_buffer() = 0;
  /// Queues that message. Messages leave together, at the next flush() or receive().
  virtual void send(size_t length) = 0;
  virtual void flush() = 0;
  /// Waits for messages, which stay valid until the next flush() or receive(). None means a goodbye.
  virtual std::span<const Bytes> receive() = 0;
};

/// The most messages that one receive() returns. Taking several saves doorbells and system calls, while
/// taking the whole window would leave each side idle as the other works.
inline size_t burst_for(const Window& window) {
  return std::clamp<size_t>(window.depth / 2, 1, 32);
}

}  // namespace rdmakit::kv
