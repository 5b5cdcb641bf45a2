#include "ibkv/transport/rdma/rdma_channel.hpp"

#include <thread>

#include "ibkv/wire/message.hpp"

namespace rdmakit::kv {
namespace {

size_t slot_size(const Window& window) {
  constexpr size_t cache_line = 64;
  return (window.message_size + cache_line - 1) / cache_line * cache_line;
}

/// One send in this many asks for a completion. Each that does not keeps its buffer for longer, so large
/// messages, on which a completion's cost is lost anyway, ask more often.
uint32_t signal_interval_for(const Window& window) {
  return std::clamp<uint32_t>(64 * 1024 / window.message_size, 1, 16);
}

uint32_t send_slots(const Window& window) {
  return window.depth + signal_interval_for(window);
}

/// Links the requests of the ring's slots [first, end) into a list, so that one call posts them all.
template <class Slots>
auto* chain(Slots& ring, uint64_t first, uint64_t end) {
  decltype(ring.front().request.next) head = nullptr;
  while (end > first) {
    auto& request = ring[--end % ring.size()].request;
    request.next = std::exchange(head, &request);
  }
  return head;
}

/// Gives up after about the cost of a few interrupts. A wait that ends at once reads no clock.
template <class Ready>
bool spin_until(const Ready& ready) {
  constexpr unsigned polls_between_yields = 128;
  constexpr std::chrono::microseconds longest_spin(50);
  for (std::optional<SteadyTime> start;; std::this_thread::yield()) {
    for (unsigned polls = 0; polls < polls_between_yields; ++polls) {
      if (ready()) return true;
    }
    const SteadyTime now = SteadyClock::now();
    if (!start) start = now;
    if (now - *start > longest_spin) return false;
  }
}

}  // namespace

template <class WorkRequest>
std::vector<RdmaChannel::Slot<WorkRequest>> RdmaChannel::make_slots(size_t first, size_t count) const {
  std::vector<Slot<WorkRequest>> slots(count);
  for (auto& slot : slots) {
    slot.buffer = memory_.bytes().subspan(first++ * slot_size(window_), window_.message_size);
    slot.piece = {reinterpret_cast<uintptr_t>(slot.buffer.data()), window_.message_size, pair_.local_key()};
    slot.request.sg_list = &slot.piece;
    slot.request.num_sge = 1;
  }
  return slots;
}

RdmaChannel::RdmaChannel(const Socket& socket, const Route& route, uint16_t pkey_index, Window window,
                         Patience patience)
    : socket_(socket),
      window_(window),
      patience_(patience),
      signal_interval_(signal_interval_for(window)),
      memory_(memory_for(window), Mapping::Pages::huge),
      pair_(route, pkey_index, memory_.bytes(), {send_slots(window), window.depth}),
      receives_(make_slots<ibv_recv_wr>(0, window.depth)),
      sends_(make_slots<ibv_send_wr>(window.depth, send_slots(window))),
      completions_(sends_.size()) {
  received_.reserve(burst_for(window));
  post_receives();
}

size_t RdmaChannel::memory_for(const Window& window) {
  return (window.depth + send_slots(window)) * slot_size(window);
}

MutableBytes RdmaChannel::send_buffer() {
  const auto has_room = [this] {
    reap_sends();
    return can_send();
  };
  if (!can_send() && !wait_until(has_room)) throw Failure("the connection was closed");
  return sends_[sends_queued_ % sends_.size()].buffer;
}

void RdmaChannel::send(size_t length) {
  auto& slot = sends_[sends_queued_ % sends_.size()];
  slot.piece.length = static_cast<uint32_t>(length);
  slot.request.opcode = IBV_WR_SEND;
  slot.request.wr_id = ++sends_queued_;
  slot.request.send_flags = 0;
  if (length <= largest_inline()) slot.request.send_flags |= IBV_SEND_INLINE;
  if (sends_queued_ % signal_interval_ == 0) slot.request.send_flags |= IBV_SEND_SIGNALED;
}

void RdmaChannel::flush() {
  // Receives go first: a send invites an answer, which must find a buffer.
  post_receives();
  post_sends();
}

std::span<const Bytes> RdmaChannel::receive() {
  flush();
  received_.clear();
  wait_until([this] { return reap_receives(); });
  return received_;
}

void RdmaChannel::post_receives() {
  const uint64_t end = receives_completed_ + receives_.size();
  ibv_recv_wr* requests = chain(receives_, std::exchange(receives_posted_, end), end);
  ibv_recv_wr* rejected = nullptr;
  if (const int error = requests != nullptr ? ibv_post_recv(pair_.handle(), requests, &rejected) : 0)
    throw Failure("cannot post a receive: {}", errno_text(error));
}

void RdmaChannel::post_sends() {
  ibv_send_wr* requests = chain(sends_, std::exchange(sends_posted_, sends_queued_), sends_queued_);
  ibv_send_wr* rejected = nullptr;
  if (const int error = requests != nullptr ? ibv_post_send(pair_.handle(), requests, &rejected) : 0) {
    reap_sends();
    throw Failure("cannot post a send: {}", errno_text(error));
  }
}

/// Sends complete in order, so a completion also vouches for the unsignalled sends before it.
void RdmaChannel::reap_sends() {
  const auto completions = take_completions(pair_.send_completions(), sends_.size());
  if (!completions.empty()) sends_completed_ = completions.back().wr_id;
}

bool RdmaChannel::reap_receives() {
  for (const ibv_wc& completion : take_completions(pair_.receive_completions(), burst_for(window_)))
    received_.emplace_back(
        receives_[receives_completed_++ % receives_.size()].buffer.first(completion.byte_len));
  return !received_.empty();
}

std::span<const ibv_wc> RdmaChannel::take_completions(ibv_cq* queue, size_t most) {
  const int count = ibv_poll_cq(queue, static_cast<int>(most), completions_.data());
  if (count < 0) throw Failure("cannot poll a completion queue");
  const std::span<const ibv_wc> completions(completions_.data(), static_cast<size_t>(count));
  for (const ibv_wc completion : completions) {
    if (completion.status == IBV_WC_SUCCESS) continue;
    const bool sending = queue == pair_.send_completions();
    // A failed send flushes every receive, and it is the send that knows the cause.
    if (!sending && completion.status == IBV_WC_WR_FLUSH_ERR) reap_sends();
    // If the peer has gone, that is the plainer cause, and reading says so.
    std::array<uint8_t, 1> unexpected{};
    socket_.read_some(unexpected);
    throw Failure("a {} failed: {} (vendor code {:#x}){}", sending ? "send" : "receive",
                  ibv_wc_status_str(completion.status), completion.vendor_err,
                  completion.status == IBV_WC_RETRY_EXC_ERR
                      ? "; the RDMA path is down, or the two ends' ports, GIDs or partitions do not match"
                      : "");
  }
  return completions;
}

/// Spins, because an interrupt costs more than a round trip; then sleeps, because peers may share CPUs.
template <class Ready>
bool RdmaChannel::wait_until(const Ready& ready) {
  if (spin_until(ready)) return true;
  for (Deadline deadline(patience_);;) {
    pair_.request_event();
    reap_sends();
    if (ready()) return true;
    std::array<pollfd, 2> watched{{{pair_.event_fd(), POLLIN, 0}, {socket_.fd(), POLLIN, 0}}};
    deadline.wait(watched);
    if (watched[0].revents == 0) break;
    pair_.consume_event();
  }
  read_goodbye();
  return false;
}

void RdmaChannel::read_goodbye() {
  std::array<uint8_t, frame_header_size> goodbye{};
  Deadline deadline(patience_);
  socket_.read_all(goodbye, deadline);
  read_frame_header(goodbye, 0);
}

}  // namespace rdmakit::kv
