#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "base/clock.hpp"
#include "net/mapping.hpp"
#include "rdmaprobe/rank/arrival_log.hpp"
#include "rdmaprobe/rank/port_settings.hpp"
#include "verbs/verbs.hpp"

namespace rdmakit::probe {

/// Sends and receives the probes of one adapter, as unreliable datagrams, so that no loss is hidden.
class DatagramPort {
 public:
  /// Throws Failure.
  explicit DatagramPort(PortSettings settings);

  const PortSettings& settings() const { return settings_; }
  const RdmaAddress& address() const { return settings_.route.address; }
  /// The UDP port that a flow's packets come from, for the drivers of which that is known.
  std::optional<uint16_t> source_port(uint32_t flow) const;

  /// Forgets the last pass. It may take seconds, since each way to a peer is looked up.
  void prepare(uint64_t token, const std::vector<FlowOrder>& flows);
  /// Sends what is due, at a bounded rate.
  void send(SteadyTime now);
  /// Takes in what has arrived or been sent.
  void poll();

  /// The fewest probes that any flow has had.
  uint32_t rounds() const { return flows_.empty() ? UINT32_MAX : rounds_; }
  bool is_sending() const {
    return std::ranges::any_of(senders_, [](const Sender& each) { return each.probe.has_value(); });
  }
  SteadyTime last_arrival() const { return last_arrival_; }
  SentOnFlow sent_on(uint32_t flow) const;
  HeardOnAdapter heard() const { return log_.account(); }

 private:
  static constexpr uint32_t receive_slots = 512;

  struct Flow {
    FlowOrder order;
    net::Verbs<ibv_ah> path;  ///< Null if there is no way to the peer.
    uint32_t next_number = 0;
    CountBySize sent{};
  };
  struct InFlight {
    size_t flow = 0;
    ProbeSize size = small_probe;
    SteadyTime since;
  };
  /// It has one probe on its way at a time, so that a failure costs no other.
  struct Sender {
    net::Verbs<ibv_qp> pair;  ///< Null if it has failed for good.
    std::optional<InFlight> probe;
  };

  net::Verbs<ibv_qp> create_pair(uint32_t receives) const;
  void renew(Sender& sender);
  uint32_t large_size(const Flow& flow) const { return std::min(address().mtu, flow.order.to.mtu); }
  void free_held_back(SteadyTime now);
  net::MutableBytes slot(size_t index) const;
  void post_receive(uint64_t index);
  /// False if it must wait for its sender.
  bool send_one(size_t index, SteadyTime now);
  void reap_sends();
  void reap_arrivals();
  void note_arrival(const ibv_wc& completion, SteadyTime now);

  PortSettings settings_;
  net::Mapping memory_;
  net::Verbs<ibv_context> context_;
  net::Verbs<ibv_pd> domain_;
  net::Verbs<ibv_mr> region_;
  net::Verbs<ibv_cq> send_completions_;
  net::Verbs<ibv_cq> receive_completions_;
  net::Verbs<ibv_qp> receiver_;
  std::vector<Flow> flows_;
  std::vector<Sender> senders_;

  uint64_t token_ = 0;
  size_t next_flow_ = 0;
  uint32_t rounds_ = 0;
  SteadyTime next_send_;
  std::set<net::Gid> held_back_;
  ArrivalLog log_;
  SteadyTime last_empty_;
  SteadyTime last_arrival_;
  size_t last_batch_ = 0;
};

}  // namespace rdmakit::probe
