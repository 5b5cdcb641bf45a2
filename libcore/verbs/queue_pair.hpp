#pragma once

#include "verbs/route.hpp"
#include "verbs/verbs.hpp"

namespace rdmakit::net {

/// A reliable-connected queue pair, with its completion queues and its one registered region.
/// Unless it is allowed to write, the peer can only send into buffers that were posted.
class QueuePair {
 public:
  struct Capacity {
    uint32_t sends = 0;
    uint32_t receives = 0;
  };

  enum class PeerMay { send, write };

  /// Leaves the pair ready for receives to be posted. `memory` must outlive it. Throws Failure.
  QueuePair(Route route, uint16_t pkey_index, MutableBytes memory, Capacity capacity,
            PeerMay peer_may = PeerMay::send);

  /// For the peer.
  const RdmaAddress& address() const { return route_.address; }
  void connect(const RdmaAddress& peer, ServiceClass service);

  ibv_qp* handle() const { return pair_.get(); }
  ibv_cq* send_completions() const { return send_completions_.get(); }
  ibv_cq* receive_completions() const { return receive_completions_.get(); }
  uint32_t local_key() const { return region_->lkey; }
  uint32_t remote_key() const { return region_->rkey; }
  uint32_t largest_inline() const { return largest_inline_; }

  /// Makes event_fd() readable at the next completion in either queue.
  void request_event();
  int event_fd() const { return events_->fd; }
  void consume_event();

 private:
  template <class T>
  Verbs<T> created(T* object, std::string_view action) const {
    return net::created(object, action, route_.device);
  }
  Verbs<ibv_cq> create_completion_queue(uint32_t entries) const;
  void create_pair(Capacity capacity);
  void advance(ibv_qp_attr attributes, int mask, std::string_view action);

  Route route_;
  Verbs<ibv_context> context_;
  Verbs<ibv_pd> domain_;
  Verbs<ibv_mr> region_;
  Verbs<ibv_comp_channel> events_;
  Verbs<ibv_cq> send_completions_;
  Verbs<ibv_cq> receive_completions_;
  Verbs<ibv_qp> pair_;
  uint32_t largest_inline_ = 0;
};

}  // namespace rdmakit::net
