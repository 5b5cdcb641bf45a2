#include "ibkv/transport/tcp_channel.hpp"

#include "ibkv/wire/message.hpp"

namespace rdmakit::kv {
namespace {

size_t frame_size(const Window& window) {
  return frame_header_size + window.message_size;
}

size_t incoming_size(const Window& window) {
  return (burst_for(window) + 1) * frame_size(window);
}

/// Twice what can be unsent, so that making room rarely has to move anything.
size_t outgoing_size(const Window& window) {
  return size_t{2} * window.depth * frame_size(window);
}

}  // namespace

MutableBytes TcpChannel::Queue::room(size_t wanted) {
  if (start == end || memory.size() - end < wanted) {
    std::memmove(memory.data(), memory.data() + start, end - start);
    end -= std::exchange(start, 0);
  }
  return memory.subspan(end);
}

TcpChannel::TcpChannel(const Socket& socket, Window window, Patience patience)
    : socket_(socket),
      window_(window),
      patience_(patience),
      memory_(memory_for(window), Mapping::Pages::on_demand),
      incoming_{memory_.bytes().first(incoming_size(window))},
      outgoing_{memory_.bytes().last(outgoing_size(window))} {
  received_.reserve(burst_for(window));
}

size_t TcpChannel::memory_for(const Window& window) {
  return incoming_size(window) + outgoing_size(window);
}

MutableBytes TcpChannel::send_buffer() {
  const MutableBytes room = outgoing_.room(frame_size(window_));
  if (room.size() < frame_size(window_)) throw Failure("it sends requests without reading their replies");
  return room.subspan(frame_header_size, window_.message_size);
}

void TcpChannel::send(size_t length) {
  write_frame_header(outgoing_.memory.subspan(outgoing_.end), static_cast<uint32_t>(length));
  outgoing_.end += frame_header_size + length;
}

void TcpChannel::flush() {
  if (outgoing_.contents().empty()) return;
  try {
    outgoing_.start += socket_.write_some(outgoing_.contents());
  } catch (const Failure&) {
    // Reading will report the broken connection, but only after the peer's last messages.
    outgoing_.start = outgoing_.end;
  }
}

std::span<const Bytes> TcpChannel::receive() {
  received_.clear();
  Deadline deadline(patience_);
  flush();
  while (take_messages() && received_.empty()) {
    const size_t arrived = socket_.read_some(incoming_.room(frame_size(window_)));
    incoming_.end += arrived;
    if (arrived > 0) continue;
    deadline.wait(socket_.fd(), outgoing_.contents().empty() ? POLLIN : POLLIN | POLLOUT);
    flush();
  }
  return received_;
}

bool TcpChannel::take_messages() {
  while (received_.size() < burst_for(window_) && incoming_.contents().size() >= frame_header_size) {
    const Bytes frame = incoming_.contents();
    uint32_t length = 0;
    try {
      length = read_frame_header(frame, window_.message_size);
    } catch (const WireError&) {
      // The sound messages before it come first; the next call meets this header again.
      if (received_.empty()) throw;
    }
    if (length == 0) return false;
    if (frame.size() < frame_header_size + length) break;
    received_.push_back(frame.subspan(frame_header_size, length));
    incoming_.start += frame_header_size + length;
  }
  return true;
}

}  // namespace rdmakit::kv
