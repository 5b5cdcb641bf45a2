#include "rdmaprobe/rank/datagram_port.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "analysis/probe/schedule.hpp"
#include "rdmaprobe/rank/flow_socket.hpp"
#include "verbs/devices.hpp"

namespace rdmakit::probe {
namespace {

constexpr uint32_t probe_qkey = 0x72646d61;
/// A datagram is received behind the network's header, or room for it.
constexpr size_t route_header_size = 40;
constexpr size_t slot_size = 4096 + 64;
/// The pass's token, the flow, the probe's number and the sender's time.
constexpr size_t probe_header_size = 8 + 4 + 4 + 8;
/// Some drivers choose the UDP port by the queue pair, and others by the flow label.
constexpr uint32_t most_senders = 16;
/// A sound adapter takes microseconds.
constexpr std::chrono::milliseconds time_to_send{50};

/// On mlx5, 0 would mean a random port, and a label's higher bits are folded into the lower 14.
uint32_t label_of(uint32_t flow) {
  constexpr uint32_t labels = (1U << 14) - 1;
  constexpr uint64_t stride = 7919;
  return static_cast<uint32_t>(flow * stride % labels) + 1;
}

int64_t nanoseconds_of(SteadyTime time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

uint8_t hop_limit_in(net::Bytes header, const RdmaAddress& own) {
  constexpr size_t in_ipv4 = 28;
  constexpr size_t in_ipv6 = 7;
  return own.fabric != net::Fabric::roce_v2 ? 0 : header[net::is_ipv4(own.gid) ? in_ipv4 : in_ipv6];
}

}  // namespace

DatagramPort::DatagramPort(PortSettings settings)
    : settings_(std::move(settings)),
      memory_((receive_slots + most_senders) * slot_size, net::Mapping::Pages::on_demand),
      context_(net::open_device(settings_.route.device)) {
  const std::string& device = settings_.route.device;
  const auto create_queue = [&](uint32_t entries) {
    return net::created(ibv_create_cq(context_.get(), static_cast<int>(entries), nullptr, nullptr, 0),
                        "create a completion queue", device);
  };
  domain_ = net::created(ibv_alloc_pd(context_.get()), "create a protection domain", device);
  region_ = net::created(ibv_reg_mr(domain_.get(), memory_.bytes().data(), memory_.bytes().size(),
                                    unsigned{IBV_ACCESS_LOCAL_WRITE}),
                         "register memory", device);
  send_completions_ = create_queue(2 * most_senders);
  receive_completions_ = create_queue(receive_slots);
  receiver_ = create_pair(receive_slots);
  settings_.route.address.queue_pair = receiver_->qp_num;
  for (uint32_t index = 0; index < receive_slots; ++index) post_receive(index);
  senders_.resize(address().fabric == net::Fabric::roce_v2 ? most_senders : 1);
  for (Sender& sender : senders_) sender.pair = create_pair(1);
  // Zeros would be kinder to a weak signal than a job's data is.
  std::ranges::generate(memory_.bytes().last(most_senders * slot_size),
                        [random = std::minstd_rand(receiver_->qp_num)]() mutable {
                          return static_cast<uint8_t>(random() >> 8);
                        });
}

net::Verbs<ibv_qp> DatagramPort::create_pair(uint32_t receives) const {
  ibv_qp_init_attr attributes{.send_cq = send_completions_.get(),
                              .recv_cq = receive_completions_.get(),
                              .cap = {1, receives, 1, 1, 0},
                              .qp_type = IBV_QPT_UD,
                              .sq_sig_all = 1};
  auto pair = net::created(ibv_create_qp(domain_.get(), &attributes), "create a queue pair for datagrams",
                           settings_.route.device);
  const net::Route& route = settings_.route;
  net::advance(pair.get(),
               {.qp_state = IBV_QPS_INIT,
                .qkey = probe_qkey,
                .pkey_index = settings_.pkey_index,
                .port_num = route.port},
               IBV_QP_QKEY | IBV_QP_PKEY_INDEX | IBV_QP_PORT,
               fmt::format("use P_Key index {}", settings_.pkey_index), route);
  net::advance(pair.get(), {.qp_state = IBV_QPS_RTR}, 0, "start receiving", route);
  net::advance(pair.get(), {.qp_state = IBV_QPS_RTS}, IBV_QP_SQ_PSN, "start sending", route);
  return pair;
}

void DatagramPort::renew(Sender& sender) {
  sender = {};
  try {
    sender.pair = create_pair(1);
  } catch (const Failure&) {
    // Its flows get no more probes, and the report shows how few they had.
  }
}

net::MutableBytes DatagramPort::slot(size_t index) const {
  return memory_.bytes().subspan(index * slot_size, slot_size);
}

void DatagramPort::post_receive(uint64_t index) {
  ibv_sge room{reinterpret_cast<uintptr_t>(slot(index).data()), slot_size, region_->lkey};
  ibv_recv_wr request{.wr_id = index, .sg_list = &room, .num_sge = 1};
  ibv_recv_wr* refused = nullptr;
  if (ibv_post_recv(receiver_.get(), &request, &refused) != 0) log_.note_overflow();
}

std::optional<uint16_t> DatagramPort::source_port(uint32_t flow) const {
  constexpr uint32_t first_port = 0xc000;
  constexpr uint32_t golden_ratio = 0x61c88647;
  const ibv_qp* pair = senders_[flow % senders_.size()].pair.get();
  if (address().fabric != net::Fabric::roce_v2 || pair == nullptr) return std::nullopt;
  if (settings_.driver == "mlx5") return first_port | label_of(flow);
  if (settings_.driver == "rxe") return first_port | (pair->qp_num * golden_ratio) >> 18;
  return std::nullopt;
}

void DatagramPort::prepare(uint64_t token, const std::vector<FlowOrder>& flows) {
  // Each look-up of a peer that does not answer ARP takes a second or more.
  constexpr std::chrono::seconds longest_in_vain{6};
  token_ = token;
  for (Sender& sender : senders_) {
    if (sender.probe) renew(sender);
  }
  flows_.clear();
  next_flow_ = rounds_ = 0;
  std::set<net::Gid> unreachable;
  SteadyClock::duration in_vain{};
  for (const FlowOrder& order : flows) {
    ibv_ah_attr path = net::path_to(order.to, settings_.route, settings_.service);
    if (address().fabric == net::Fabric::roce_v2) path.grh.flow_label = label_of(order.id);
    const SteadyTime start = SteadyClock::now();
    if (unreachable.contains(order.to.gid)) {
      flows_.push_back({order});
    } else if (in_vain < longest_in_vain) {
      if (flows_.emplace_back(Flow{order, net::Verbs<ibv_ah>(ibv_create_ah(domain_.get(), &path))}).path)
        continue;
      unreachable.insert(order.to.gid);
      in_vain += SteadyClock::now() - start;
    }
  }
  poll();
  log_ = {};
}

void DatagramPort::send(SteadyTime now) {
  using std::chrono::nanoseconds;
  constexpr int longest_burst = 4;
  if (flows_.empty()) return;
  const nanoseconds interval =
      nanoseconds(std::chrono::seconds(1)) /
      std::min<int64_t>(ProbeLimits::probes_per_second,
                        std::ssize(flows_) * ProbeLimits::probes_per_flow_and_second);
  // What a busy process has missed is not made up for.
  next_send_ = std::max(next_send_, now - (longest_burst - 1) * interval);
  free_held_back(now);
  for (; next_send_ <= now && send_one(next_flow_, now); next_send_ += interval) {
    next_flow_ = (next_flow_ + 1) % flows_.size();
    if (next_flow_ == 0) ++rounds_;
  }
}

/// Such a probe would stay in its queue for ever.
void DatagramPort::free_held_back(SteadyTime now) {
  for (Sender& sender : senders_) {
    const auto probe = sender.probe;
    if (!probe || probe->size != large_probe || now - probe->since < time_to_send) continue;
    Flow& flow = flows_[probe->flow];
    if (!is_held_back(settings_, flow.order.to.gid, large_size(flow))) continue;
    held_back_.insert(flow.order.to.gid);
    ++flow.sent[large_probe];
    renew(sender);
  }
}

bool DatagramPort::send_one(size_t index, SteadyTime now) {
  Flow& flow = flows_[index];
  const ProbeSize size = size_of_probe(flow.next_number);
  if (!flow.path || (size == large_probe && held_back_.contains(flow.order.to.gid))) {
    ++flow.next_number;
    ++flow.sent[size];
    return true;
  }
  const size_t place = flow.order.id % senders_.size();
  Sender& sender = senders_[place];
  if (sender.probe) return now - sender.probe->since > 2 * time_to_send;
  if (!sender.pair) return true;
  const net::MutableBytes bytes = slot(receive_slots + place);
  net::ByteWriter header(bytes);
  header.write(token_);
  header.write(flow.order.id);
  header.write(flow.next_number);
  header.write(static_cast<uint64_t>(nanoseconds_of(SteadyClock::now())));
  const uint32_t length = size == large_probe ? large_size(flow) : uint32_t{probe_header_size};
  ibv_sge piece{reinterpret_cast<uintptr_t>(bytes.data()), length, region_->lkey};
  ibv_send_wr request{.wr_id = place,
                      .sg_list = &piece,
                      .num_sge = 1,
                      .opcode = IBV_WR_SEND,
                      .send_flags = IBV_SEND_SIGNALED};
  request.wr.ud = {flow.path.get(), flow.order.to.queue_pair, probe_qkey};
  ibv_send_wr* refused = nullptr;
  if (ibv_post_send(sender.pair.get(), &request, &refused) != 0) return false;
  sender.probe = {index, size, now};
  ++flow.next_number;
  return true;
}

void DatagramPort::poll() {
  reap_sends();
  reap_arrivals();
}

void DatagramPort::reap_sends() {
  for (ibv_wc completion{}; ibv_poll_cq(send_completions_.get(), 1, &completion) > 0;) {
    Sender& sender = senders_.at(completion.wr_id);
    if (!sender.probe || sender.pair->qp_num != completion.qp_num) continue;
    // One that the adapter could not send is as lost as one that the network has dropped.
    ++flows_[sender.probe->flow].sent[sender.probe->size];
    sender.probe.reset();
    if (completion.status != IBV_WC_SUCCESS) renew(sender);
  }
}

void DatagramPort::reap_arrivals() {
  std::vector<uint64_t> used;
  SteadyTime before_last_look = SteadyClock::now();
  // Nothing is posted anew meanwhile, so this ends.
  for (ibv_wc completion{}; ibv_poll_cq(receive_completions_.get(), 1, &completion) > 0;) {
    before_last_look = SteadyClock::now();
    used.push_back(completion.wr_id);
    if (completion.status == IBV_WC_SUCCESS) note_arrival(completion, before_last_look);
  }
  last_empty_ = before_last_look;
  // The process may also have stalled before it had posted the last batch again.
  if (last_batch_ + used.size() >= receive_slots) log_.note_overflow();
  last_batch_ = used.size();
  for (const uint64_t index : used) post_receive(index);
}

void DatagramPort::note_arrival(const ibv_wc& completion, SteadyTime now) {
  if (completion.byte_len < route_header_size + probe_header_size) return;
  net::ByteReader bytes(slot(completion.wr_id));
  const uint8_t hop_limit = hop_limit_in(bytes.take(route_header_size), address());
  if (bytes.read<uint64_t>() != token_) return;
  const auto flow = bytes.read<uint32_t>();
  const auto number = bytes.read<uint32_t>();
  const auto delay =
      static_cast<int64_t>(static_cast<uint64_t>(nanoseconds_of(now)) - bytes.read<uint64_t>());
  log_.add({flow, number, delay, nanoseconds_of(now) - nanoseconds_of(last_empty_), hop_limit});
  last_arrival_ = now;
}

SentOnFlow DatagramPort::sent_on(uint32_t flow) const {
  const auto found = std::ranges::find(flows_, flow, [](const Flow& each) { return each.order.id; });
  return found != flows_.end() ? SentOnFlow{found->sent, held_back_.contains(found->order.to.gid)}
                               : SentOnFlow();
}

}  // namespace rdmakit::probe
