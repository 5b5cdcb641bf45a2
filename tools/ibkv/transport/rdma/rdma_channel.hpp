#pragma once

#include <vector>

#include "ibkv/net.hpp"
#include "ibkv/transport/channel.hpp"
#include "net/mapping.hpp"
#include "net/socket.hpp"
#include "verbs/queue_pair.hpp"

namespace rdmakit::kv {

/// Messages by SEND and RECV. The set-up socket, which must outlive it, stays open and silent: its closing
/// is the only prompt sign of a peer that has died.
class RdmaChannel final : public Channel {
 public:
  RdmaChannel(const Socket& socket, const Route& route, uint16_t pkey_index, Window window,
              Patience patience);

  static size_t memory_for(const Window& window);
  const RdmaAddress& address() const { return pair_.address(); }
  bool on_huge_pages() const { return memory_.on_reserved_huge_pages(); }
  uint32_t largest_inline() const { return pair_.largest_inline(); }
  void connect(const RdmaAddress& peer, ServiceClass service) { pair_.connect(peer, service); }

  MutableBytes send_buffer() override;
  void send(size_t length) override;
  void flush() override;
  std::span<const Bytes> receive() override;

 private:
  /// A buffer and the work request that names it, both made once.
  template <class WorkRequest>
  struct Slot {
    MutableBytes buffer;
    ibv_sge piece{};
    WorkRequest request{};
  };

  template <class WorkRequest>
  std::vector<Slot<WorkRequest>> make_slots(size_t first, size_t count) const;
  void post_receives();
  void post_sends();
  bool can_send() const { return sends_queued_ - sends_completed_ < sends_.size(); }
  void reap_sends();
  bool reap_receives();
  std::span<const ibv_wc> take_completions(ibv_cq* queue, size_t most);
  /// False if the peer says goodbye before `ready` returns true.
  template <class Ready>
  bool wait_until(const Ready& ready);
  void read_goodbye();

  const Socket& socket_;
  Window window_;
  Patience patience_;
  uint32_t signal_interval_;
  Mapping memory_;
  QueuePair pair_;
  // Both are rings, and the counts below are totals since the start.
  std::vector<Slot<ibv_recv_wr>> receives_;
  std::vector<Slot<ibv_send_wr>> sends_;
  uint64_t receives_posted_ = 0;
  uint64_t receives_completed_ = 0;
  uint64_t sends_queued_ = 0;
  uint64_t sends_posted_ = 0;
  uint64_t sends_completed_ = 0;
  std::vector<ibv_wc> completions_;
  std::vector<Bytes> received_;
};

}  // namespace rdmakit::kv
