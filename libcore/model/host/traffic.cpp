#include "model/host/traffic.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rdmakit {
namespace {

struct TrafficRecipe {
  CounterGroup group;
  uint64_t bytes_per_unit;
  std::array<std::string_view, traffic_totals.size()> sums;  ///< In the order of Traffic.
};

// Best first.
// clang-format off
constexpr std::array<TrafficRecipe, 8> traffic_recipes{{
  {CounterGroup::extended, bytes_per_word,
   {"port_xmit_data_64", "port_rcv_data_64", "port_xmit_packets_64", "port_rcv_packets_64"}},
  // mlx4, mlx5, hfi1, qib
  {CounterGroup::standard, bytes_per_word,
   {"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets"}},
  // efa, bnxt_re: their other byte counters are parts of these.
  {CounterGroup::hardware, 1, {"tx_bytes", "rx_bytes", "tx_pkts", "rx_pkts"}},
  // irdma
  {CounterGroup::hardware, 1,
   {"ip4OutOctets + ip6OutOctets", "ip4InOctets + ip6InOctets", "ip4OutPkts + ip6OutPkts", "ip4InPkts + ip6InPkts"}},
  // erdma
  {CounterGroup::hardware, 1, {"tx_bytes_cnt", "rx_bytes_cnt", "tx_packets_cnt", "rx_packets_cnt"}},
  // ionic, whose firmware decides which counters there are.
  {CounterGroup::hardware, 1,
   {"tx_rdma_ucast_bytes + tx_rdma_mcast_bytes", "rx_rdma_ucast_bytes + rx_rdma_mcast_bytes",
    "tx_rdma_ucast_pkts + tx_rdma_mcast_pkts", "rx_rdma_ucast_pkts + rx_rdma_mcast_pkts"}},
  {CounterGroup::hardware, 1,
   {"tx_rdma_ucast_bytes", "rx_rdma_ucast_bytes", "tx_rdma_ucast_pkts", "rx_rdma_ucast_pkts"}},
  // rxe, which counts bytes only in later kernels.
  {CounterGroup::hardware, 1, {"sent_bytes", "rcvd_bytes", "sent_pkts", "rcvd_pkts"}},
}};
// clang-format on

}  // namespace

std::string_view to_string(Traffic total) {
  constexpr std::array<std::string_view, 4> names{"tx_bytes", "rx_bytes", "tx_packets", "rx_packets"};
  return names[static_cast<size_t>(total)];
}

std::optional<TrafficSource> find_traffic_source(Traffic total, const HasCounter& has) {
  const bool bytes = total == Traffic::tx_bytes || total == Traffic::rx_bytes;
  for (const TrafficRecipe& recipe : traffic_recipes) {
    auto names = split(recipe.sums[static_cast<size_t>(total)], '+');
    if (std::all_of(names.begin(), names.end(), [&](auto name) { return has(recipe.group, name); })) {
      return TrafficSource{recipe.group, std::move(names), bytes ? recipe.bytes_per_unit : 1};
    }
  }
  return std::nullopt;
}

bool may_give_traffic(CounterGroup group, std::string_view name) {
  for (const TrafficRecipe& recipe : traffic_recipes) {
    for (const std::string_view sum : recipe.sums) {
      if (recipe.group != group || sum.find(name) == std::string_view::npos) continue;
      const auto names = split(sum, '+');
      if (std::count(names.begin(), names.end(), name) > 0) return true;
    }
  }
  return false;
}

std::optional<CounterReading> traffic_reading(const Counters& counters, Traffic total) {
  const auto source = find_traffic_source(total, [&](CounterGroup group, std::string_view name) {
    return find_counter(counters, group, name) != nullptr;
  });
  return source ? traffic_reading(counters, *source) : std::nullopt;
}

std::optional<CounterReading> traffic_reading(const Counters& counters, const TrafficSource& source) {
  CounterReading reading;
  for (const std::string_view name : source.names) {
    const Counter* part = find_counter(counters, source.group, name);
    if (part == nullptr || part->value > (all_ones(64) - reading.value) / source.scale) return std::nullopt;
    reading.value += part->value * source.scale;
    reading.saturated = reading.saturated || part->saturated;
  }
  return reading;
}

std::optional<uint64_t> traffic_total(const Counters& counters, Traffic total) {
  const auto reading = traffic_reading(counters, total);
  return reading ? std::optional(reading->value) : std::nullopt;
}

}  // namespace rdmakit
