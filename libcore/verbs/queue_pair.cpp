#include "verbs/queue_pair.hpp"

#include <algorithm>
#include <cerrno>
#include <random>

#include "base/humanize.hpp"
#include "verbs/devices.hpp"

namespace rdmakit::net {
namespace {

// A packet is given up after 7 tries of 4.096 us * 2^16 each: about 2 s, well within the default timeout.
constexpr uint8_t ack_timeout_code = 16;
constexpr uint8_t retries = 6;  // Soft-RoCE takes 7 to mean no limit.
// A sound peer always has a receive posted. 7 would mean waiting for one without end.
constexpr uint8_t receiver_not_ready_retries = 6;
constexpr uint8_t receiver_not_ready_delay_code = 20;  // 10 ms

}  // namespace

QueuePair::QueuePair(Route route, uint16_t pkey_index, MutableBytes memory, Capacity capacity,
                     PeerMay peer_may)
    : route_(std::move(route)), context_(open_device(route_.device)) {
  const unsigned access = peer_may == PeerMay::write ? unsigned{IBV_ACCESS_REMOTE_WRITE} : 0U;
  const std::string registering = "register " + human_bytes(static_cast<double>(memory.size()));
  domain_ = created(ibv_alloc_pd(context_.get()), "create a protection domain");
  region_ = created(ibv_reg_mr(domain_.get(), memory.data(), memory.size(), access | IBV_ACCESS_LOCAL_WRITE),
                    registering);
  events_ = created(ibv_create_comp_channel(context_.get()), "create a completion channel");
  send_completions_ = create_completion_queue(capacity.sends);
  receive_completions_ = create_completion_queue(capacity.receives);
  create_pair(capacity);
  route_.address.queue_pair = pair_->qp_num;
  // A fresh start keeps stray packets of an earlier pair with this number from being accepted.
  route_.address.first_packet = std::random_device()() & 0xffffff;

  advance({.qp_state = IBV_QPS_INIT,
           .qp_access_flags = access,
           .pkey_index = pkey_index,
           .port_num = route_.port},
          IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX | IBV_QP_PORT,
          fmt::format("use P_Key index {}", pkey_index));
}

void QueuePair::connect(const RdmaAddress& peer, ServiceClass service) {
  const uint16_t mtu = std::min(peer.mtu, address().mtu);
  advance({.qp_state = IBV_QPS_RTR,
           .path_mtu = static_cast<ibv_mtu>(std::countr_zero(mtu / 128U)),
           .rq_psn = peer.first_packet,
           .dest_qp_num = peer.queue_pair,
           .ah_attr = path_to(peer, route_, service),
           .min_rnr_timer = receiver_not_ready_delay_code},
          IBV_QP_PATH_MTU | IBV_QP_RQ_PSN | IBV_QP_DEST_QPN | IBV_QP_AV | IBV_QP_MIN_RNR_TIMER |
              IBV_QP_MAX_DEST_RD_ATOMIC,
          fmt::format("find a path to the peer from GID {}", route_.gid_index));
  advance({.qp_state = IBV_QPS_RTS,
           .sq_psn = address().first_packet,
           .timeout = ack_timeout_code,
           .retry_cnt = retries,
           .rnr_retry = receiver_not_ready_retries},
          IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
          "start sending");
}

void QueuePair::request_event() {
  for (ibv_cq* queue : {send_completions(), receive_completions()}) {
    if (ibv_req_notify_cq(queue, 0) != 0) throw Failure("cannot wait for completions on {}", route_.device);
  }
}

void QueuePair::consume_event() {
  ibv_cq* queue = nullptr;
  void* context = nullptr;
  if (ibv_get_cq_event(events_.get(), &queue, &context) != 0)
    throw Failure("cannot read an event of {}: {}", route_.device, errno_text(errno));
  ibv_ack_cq_events(queue, 1);
}

Verbs<ibv_cq> QueuePair::create_completion_queue(uint32_t entries) const {
  return created(ibv_create_cq(context_.get(), static_cast<int>(entries), nullptr, events_.get(), 0),
                 "create a completion queue");
}

void QueuePair::create_pair(Capacity capacity) {
  ibv_qp* pair = nullptr;
  // No verb tells how much a device can send inline, so ask for less until it agrees.
  for (const uint32_t inline_size : {256U, 96U, 32U, 0U}) {
    ibv_qp_init_attr attributes{.send_cq = send_completions(),
                                .recv_cq = receive_completions(),
                                .cap = {capacity.sends, capacity.receives, 1, 1, inline_size},
                                .qp_type = IBV_QPT_RC};
    pair = ibv_create_qp(domain_.get(), &attributes);
    largest_inline_ = inline_size;
    if (pair != nullptr) break;
  }
  pair_ = created(pair, "create a reliable-connected queue pair");
}

void QueuePair::advance(ibv_qp_attr attributes, int mask, std::string_view action) {
  net::advance(handle(), attributes, mask, action, route_);
}

}  // namespace rdmakit::net
