#include "rdmaprobe/rank/tracer.hpp"

#include <arpa/inet.h>
#include <linux/errqueue.h>
#include <netinet/ip_icmp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <thread>

#include "net/socket.hpp"
#include "rdmaprobe/rank/flow_socket.hpp"

namespace rdmakit::probe {
namespace {

/// Routers ration their answers.
constexpr std::chrono::milliseconds time_between_packets{5};
constexpr std::chrono::milliseconds time_to_answer{250};
constexpr unsigned tries_for_each_hop = 5;

class FlowTrace {
 public:
  FlowTrace(const PortSettings& port, uint16_t source_port, const FlowOrder& flow)
      : socket_(open_flow_socket(port, source_port, flow.to.gid)),
        hops_(socket_ ? flow.routers : 0),
        packet_(flow.tries_full_size ? roce_headers + std::min(port.route.address.mtu, flow.to.mtu) : 1) {
    net::set_option(socket_.get(), IPPROTO_IP, IP_RECVERR, 1);
    net::set_option(socket_.get(), IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
  }

  bool is_done() const { return hop_ >= hops_.size(); }
  /// A trace that ran out of time would look like a dead end.
  TracedFlow result() const { return is_done() ? TracedFlow{hops_, is_too_large_} : TracedFlow(); }

  /// Returns whether it has sent a packet.
  bool step(SteadyTime now) {
    while (tries_ > 0 && read_answer()) continue;
    const bool is_overdue = now - last_sent_ >= time_to_answer;
    if (!is_done() && (!hops_[hop_].empty() || (is_overdue && tries_ == tries_for_each_hop))) {
      ++hop_;
      tries_ = 0;
    }
    // Some switches drop what is too large without a word.
    if (tries_ == tries_for_each_hop - 2 && is_overdue) packet_.resize(1);
    if (is_done() || (tries_ > 0 && !is_overdue)) return false;
    packet_[0] = static_cast<uint8_t>(hop_);
    // With the usual lifetime it would reach the peer's adapter.
    if (net::set_option(socket_.get(), IPPROTO_IP, IP_TTL, packet_[0] + 1))
      ::send(socket_.get(), packet_.data(), packet_.size(), 0);
    ++tries_;
    last_sent_ = now;
    return true;
  }

 private:
  bool read_answer() {
    // Most routers quote the packet, which tells a late answer from that to the present hop.
    auto mark = static_cast<uint8_t>(hop_);
    iovec quoted{&mark, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(sock_extended_err) + sizeof(sockaddr_in))> control{};
    msghdr message{
        .msg_iov = &quoted, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    if (::recvmsg(socket_.get(), &message, MSG_ERRQUEUE) < 0) return false;
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (header == nullptr || header->cmsg_type != IP_RECVERR || mark >= hops_.size()) return true;
    struct {
      sock_extended_err error;
      sockaddr_in router;
    } answer{};
    std::memcpy(&answer, CMSG_DATA(header), sizeof answer);
    std::array<char, INET_ADDRSTRLEN> text{};
    if (answer.error.ee_origin != SO_EE_ORIGIN_ICMP) return true;
    if (answer.error.ee_type == ICMP_DEST_UNREACH && answer.error.ee_code == ICMP_FRAG_NEEDED) {
      is_too_large_ = true;
      packet_.resize(1);
    }
    if (answer.error.ee_type == ICMP_TIME_EXCEEDED && hops_[mark].empty())
      hops_[mark] = ::inet_ntop(AF_INET, &answer.router.sin_addr, text.data(), text.size());
    return true;
  }

  Fd socket_;
  std::vector<std::string> hops_;
  std::vector<uint8_t> packet_;
  bool is_too_large_ = false;
  size_t hop_ = 0;
  unsigned tries_ = 0;
  SteadyTime last_sent_;
};

}  // namespace

Traced trace_flows(const Adapters& adapters, const std::vector<FlowOrder>& flows) {
  std::vector<FlowTrace> traces;
  // Flows with the same addresses and ports share a path, and their answers could not be told apart.
  std::map<std::tuple<LocalAdapter, uint16_t, net::Gid>, size_t> known;
  std::vector<std::optional<size_t>> trace_of_flow;
  for (const FlowOrder& flow : flows) {
    const DatagramPort& port = adapters.at(flow.adapter);
    const auto source_port = port.source_port(flow.id);
    trace_of_flow.emplace_back();
    if (!source_port) continue;
    const auto [entry, is_new] = known.try_emplace({flow.adapter, *source_port, flow.to.gid}, traces.size());
    if (is_new) traces.emplace_back(port.settings(), *source_port, flow);
    trace_of_flow.back() = entry->second;
  }
  const SteadyTime end = SteadyClock::now() + longest_trace;
  while (SteadyClock::now() < end && !std::ranges::all_of(traces, &FlowTrace::is_done)) {
    const SteadyTime now = SteadyClock::now();
    for (FlowTrace& trace : traces) {
      if (trace.step(now)) break;
    }
    std::this_thread::sleep_for(time_between_packets);
  }
  Traced traced;
  for (const auto& trace : trace_of_flow)
    traced.flows.push_back(trace ? traces[*trace].result() : TracedFlow());
  return traced;
}

}  // namespace rdmakit::probe
