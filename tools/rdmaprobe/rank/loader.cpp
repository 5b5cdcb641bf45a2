#include "rdmaprobe/rank/loader.hpp"

#include <sched.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <thread>

#include "verbs/queue_pair.hpp"

namespace rdmakit::probe {
namespace {

/// At 800 Gb/s they last more than a millisecond, so the thread may sleep in between.
constexpr uint32_t write_size = 1024 * 1024;
constexpr uint32_t writes_in_flight = 128;
constexpr Seconds shortest_nap{0.0002};
constexpr Seconds longest_nap{0.01};
constexpr size_t checked_at_once = 4096;

/// It has no zero, which stands for a byte that has not come.
std::vector<uint8_t> pattern_of(uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<uint8_t> pattern(write_size);
  for (size_t at = 0; at < pattern.size(); at += sizeof(uint64_t)) net::put<uint64_t>(&pattern[at], random());
  std::ranges::replace(pattern, 0, 1);
  return pattern;
}

/// Soft-RoCE sends on the processor that posts, so a thread that moves has its packets reordered.
class StayOnThisCpu {
 public:
  StayOnThisCpu() {
    ::sched_getaffinity(0, sizeof allowed_, &allowed_);
    cpu_set_t one{};
    CPU_SET(static_cast<size_t>(::sched_getcpu()), &one);
    ::sched_setaffinity(0, sizeof one, &one);
  }
  StayOnThisCpu(const StayOnThisCpu&) = delete;
  StayOnThisCpu& operator=(const StayOnThisCpu&) = delete;
  ~StayOnThisCpu() { ::sched_setaffinity(0, sizeof allowed_, &allowed_); }

 private:
  cpu_set_t allowed_{};
};

}  // namespace

class Loader::End {
 public:
  End(const PortSettings& port, const LoadOrder& order)
      : writes_(order.writes),
        service_(port.service),
        pattern_(pattern_of(order.seed)),
        memory_(write_size, net::Mapping::Pages::on_demand),
        pair_(port.route, port.pkey_index, memory_.bytes(), {writes_in_flight, 1},
              writes_ ? net::QueuePair::PeerMay::send : net::QueuePair::PeerMay::write) {
    if (writes_) std::ranges::copy(pattern_, memory_.bytes().begin());
  }

  LoadEnd describe() const {
    if (writes_) return {pair_.address()};
    return {pair_.address(), reinterpret_cast<uintptr_t>(memory_.bytes().data()), pair_.remote_key()};
  }

  void connect(const LoadEnd& partner) {
    partner_ = partner;
    try {
      pair_.connect(partner.address, service_);
    } catch (const Failure& error) {
      result_.error = error.what();
    }
  }

  /// Returns how long it can be left alone: for a writer, while a quarter of its queue is sent.
  Seconds step(SteadyTime start) {
    writes_ ? write(start) : verify();
    if (!writes_) return longest_nap;
    const auto writes_done =
        static_cast<double>(std::max<uint64_t>(result_.bytes / write_size, writes_in_flight / 4));
    return std::max(shortest_nap, Seconds(SteadyClock::now() - start) / writes_done * writes_in_flight / 4);
  }

  /// A writer's time ends with its last completed write, unless it has stalled since.
  LoadResult result(std::chrono::nanoseconds length) const {
    LoadResult result = result_;
    const auto whole = static_cast<uint64_t>(length.count());
    if (writes_ && (result.nanoseconds < whole / 4 * 3 || !result.error.empty())) result.nanoseconds = whole;
    return result;
  }

 private:
  void write(SteadyTime start) {
    for (ibv_wc completion{};
         result_.error.empty() && ibv_poll_cq(pair_.send_completions(), 1, &completion) > 0; --in_flight_) {
      if (completion.status != IBV_WC_SUCCESS) {
        result_.error = ibv_wc_status_str(completion.status);
        return;
      }
      result_.bytes += write_size;
      result_.nanoseconds =
          static_cast<uint64_t>(std::chrono::nanoseconds(SteadyClock::now() - start).count());
    }
    for (; result_.error.empty() && in_flight_ < writes_in_flight; ++in_flight_) {
      ibv_sge piece{reinterpret_cast<uintptr_t>(memory_.bytes().data()), write_size, pair_.local_key()};
      ibv_send_wr request{
          .sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED};
      request.wr.rdma = {partner_.memory, partner_.key};
      ibv_send_wr* refused = nullptr;
      if (const int error = ibv_post_send(pair_.handle(), &request, &refused))
        result_.error = errno_text(error);
    }
  }

  /// Every write brings the same bytes. A piece that was checked is wiped, so the next check is of a later
  /// write.
  void verify() {
    constexpr int rest_for_each_check = 19;
    const SteadyTime start = SteadyClock::now();
    if (start < next_check_) return;
    static constexpr std::array<uint8_t, checked_at_once> wiped{};
    std::array<uint8_t, checked_at_once> piece;
    for (size_t at = 0; at < write_size; at += piece.size()) {
      std::memcpy(piece.data(), &memory_.bytes()[at], piece.size());
      if (std::memcmp(piece.data(), &pattern_[at], piece.size()) == 0) {
        result_.bytes += piece.size();
        std::memset(&memory_.bytes()[at], 0, piece.size());
      } else if (piece != wiped) {
        const auto is_right_or_yet_to_come = [](uint8_t own, uint8_t due) { return own == due || own == 0; };
        result_.is_corrupt = result_.is_corrupt ||
                             !std::equal(piece.begin(), piece.end(), &pattern_[at], is_right_or_yet_to_come);
      }
    }
    const SteadyTime end = SteadyClock::now();
    next_check_ = end + rest_for_each_check * (end - start);
  }

  bool writes_;
  net::ServiceClass service_;
  std::vector<uint8_t> pattern_;
  net::Mapping memory_;
  net::QueuePair pair_;
  LoadEnd partner_;
  uint32_t in_flight_ = 0;
  SteadyTime next_check_;
  LoadResult result_;
};

Loader::Loader(const Adapters& adapters, const std::vector<LoadOrder>& orders) {
  if (orders.size() > adapters.size()) throw net::WireError("there are more transfers than adapters");
  for (const LoadOrder& order : orders) {
    const PortSettings& port = adapters.at(order.adapter).settings();
    try {
      ends_.push_back(std::make_unique<End>(port, order));
    } catch (const Failure& error) {
      opening_.problems.emplace_back(error.what());
      ends_.emplace_back();
    }
  }
}

Loader::~Loader() = default;

LoadEnds Loader::ends() const {
  LoadEnds all;
  for (const auto& end : ends_) all.ends.push_back(end ? end->describe() : LoadEnd());
  return all;
}

Done Loader::connect(const LoadEnds& partners) {
  if (partners.ends.size() != ends_.size()) throw net::WireError("the partners do not fit the transfers");
  for (size_t index = 0; index < ends_.size(); ++index) {
    if (partners.ends[index].address.queue_pair == 0) ends_[index].reset();
    if (ends_[index]) ends_[index]->connect(partners.ends[index]);
  }
  return opening_;
}

Written Loader::run(std::chrono::milliseconds length) {
  const StayOnThisCpu stay;
  const SteadyTime start = SteadyClock::now();
  while (!ends_.empty() && SteadyClock::now() - start < length) {
    Seconds nap = longest_nap;
    for (const auto& end : ends_) {
      if (end) nap = std::min(nap, end->step(start));
    }
    std::this_thread::sleep_for(nap);
  }
  Written written;
  for (const auto& end : ends_) written.results.push_back(end ? end->result(length) : LoadResult());
  return written;
}

}  // namespace rdmakit::probe
