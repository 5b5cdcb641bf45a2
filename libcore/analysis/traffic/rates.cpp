#include "analysis/traffic/rates.hpp"

#include <algorithm>

#include "analysis/host/pauses.hpp"
#include "model/delta.hpp"

namespace rdmakit {
namespace {

template <class T>
void add_to(std::optional<T>& sum, const std::optional<T>& part) {
  sum = sum && part ? std::optional(*sum + *part) : std::nullopt;
}

/// A counter that is stuck or was cleared must not hide the errors that the others saw. If they saw none,
/// nothing is known.
void sum_errors(PortRates& row, bool all_are_known) {
  uint64_t sum = 0;
  for (const auto& [name, rise] : row.risen_faults) sum += rise;
  row.errors = all_are_known || sum > 0 ? std::optional(sum) : std::nullopt;
  row.errors_are_lower_bound = !all_are_known && sum > 0;
}

void measure_flows(PortRates& row, const Delta<Flow>& delta) {
  delta.for_each([&](Flow flow, const Change& change) {
    // Nobody knows when a clear happened, so what has been counted since gives no rate.
    if (change.is_total || change.blind || change.cleared_from) return;
    row.amounts[flow] = change.count;
    row.per_second[flow] = static_cast<double>(change.count) / *row.seconds;
    row.is_lower_bound[flow] = change.stuck;
  });
}

void measure_faults(PortRates& row, const TrafficPort& before, const TrafficPort& after) {
  if (after.faults.empty() || !after.faults_are_fresh) return;
  bool all_are_known = !after.faults_are_partial;
  Delta(&before.faults, after.faults).for_each([&](std::string_view name, const Change& change) {
    all_are_known = all_are_known && change.exact() && !change.is_total;
    if (change.count > 0 && !change.is_total) row.risen_faults[name] = change.count;
  });
  sum_errors(row, all_are_known);
}

Backpressure measure_backpressure(const TrafficPort& before, const TrafficPort& after, double seconds,
                                  EthernetCounter pause_time, EthernetCounter cnps) {
  Backpressure measured;
  if (const auto rise = largest_rise({&before.congestion, after.congestion}, cnps))
    measured.cnps_per_second = static_cast<double>(rise->count) / seconds;
  for (const auto& [netdev, sample] : after.links) {
    const auto earlier = before.links.find(netdev);
    const Delta delta(earlier != before.links.end() ? &earlier->second : nullptr, sample);
    const auto rise = largest_rise(delta, pause_time);
    const auto period = delta.seconds();
    if (rise && period) measured.paused = std::max(measured.paused.value_or(0), rise->share_of(*period));
  }
  return measured;
}

void add_backpressure(Backpressure& sum, const Backpressure& part) {
  sum.paused = sum.paused && part.paused ? std::max(sum.paused, part.paused) : std::nullopt;
  add_to(sum.cnps_per_second, part.cnps_per_second);
}

}  // namespace

std::optional<double> PortRates::cnps_per_second() const {
  std::optional<double> sum = sent.cnps_per_second;
  add_to(sum, received.cnps_per_second);
  return sum;
}

std::optional<double> PortRates::utilization(Flow flow) const {
  return per_second[flow] && capacity > 0.0 ? std::optional(*per_second[flow] / *capacity) : std::nullopt;
}

TrafficRates rates_between(const TrafficReading& before, const TrafficReading& after) {
  std::map<TrafficPlace::Key, const TrafficPort*> earlier;
  for (const TrafficPort& port : before.ports) earlier.emplace(port.place.key(), &port);

  TrafficRates rates{Seconds(after.time - before.time).count()};
  rates.rows.reserve(after.ports.size());
  double measured = 0;
  for (const TrafficPort& port : after.ports) {
    rates.rows.push_back({port.place, port.peer, port.node, port.capacity});
    rates.rows.back().is_roce = port.is_roce();
    const auto found = earlier.find(port.place.key());
    if (found == earlier.end()) continue;
    PortRates& row = rates.rows.back();
    const Delta delta(&found->second->totals, port.totals);
    row.seconds = delta.seconds();
    if (!row.seconds) continue;
    measure_flows(row, delta);
    if (const auto waits = row.utilization(Flow::tx_wait); waits && port.bytes_per_wait)
      row.stalled = std::min(1.0, *waits * *port.bytes_per_wait);
    measure_faults(row, *found->second, port);
    row.sent = measure_backpressure(*found->second, port, *row.seconds, EthernetCounter::tx_pause_time,
                                    EthernetCounter::tx_cnps);
    row.received = measure_backpressure(*found->second, port, *row.seconds, EthernetCounter::rx_pause_time,
                                        EthernetCounter::rx_cnps);
    rates.seconds += (*row.seconds - rates.seconds) / ++measured;  // The mean so far.
  }
  return rates;
}

void sum_by_node(std::vector<PortRates>& rows) {
  std::vector<PortRates> sums;
  std::map<TrafficPlace::Key, size_t> index;
  for (PortRates& row : rows) {
    const auto [entry, is_new] = index.emplace(row.node.key(), sums.size());
    if (is_new) {
      row.place = row.node;
      row.peer.reset();
      sums.push_back(std::move(row));
      continue;
    }
    PortRates& sum = sums[entry->second];
    add_to(sum.capacity, row.capacity);
    for (const Flow flow : flows) {
      add_to(sum.amounts[flow], row.amounts[flow]);
      add_to(sum.per_second[flow], row.per_second[flow]);
      sum.is_lower_bound[flow] = sum.amounts[flow] && (sum.is_lower_bound[flow] || row.is_lower_bound[flow]);
    }
    sum.stalled = sum.stalled && row.stalled ? std::max(sum.stalled, row.stalled) : std::nullopt;
    // Other kinds of port have no part in these.
    if (row.is_roce && sum.is_roce) {
      add_backpressure(sum.sent, row.sent);
      add_backpressure(sum.received, row.received);
    } else if (row.is_roce) {
      std::tie(sum.is_roce, sum.sent, sum.received) = std::tie(row.is_roce, row.sent, row.received);
    }
    for (const auto& [name, rise] : row.risen_faults) sum.risen_faults[name] += rise;
    sum_errors(sum, sum.errors && row.errors && !sum.errors_are_lower_bound && !row.errors_are_lower_bound);
  }
  rows = std::move(sums);
}

bool is_busier(const PerFlow<std::optional<double>>& a, const PerFlow<std::optional<double>>& b) {
  const auto load = [](const PerFlow<std::optional<double>>& rates) {
    return std::pair(std::max(rates[Flow::tx_bytes], rates[Flow::rx_bytes]).value_or(0),
                     std::max(rates[Flow::tx_packets], rates[Flow::rx_packets]).value_or(-1));
  };
  return load(a) > load(b);
}

void keep_busiest(std::vector<PortRates>& rows, size_t count) {
  std::stable_sort(rows.begin(), rows.end(), [](const PortRates& a, const PortRates& b) {
    return is_busier(a.per_second, b.per_second);
  });
  rows.resize(std::min(count, rows.size()));
}

std::vector<const TrafficSummary::Row*> TrafficSummary::busiest(size_t count) const {
  std::vector<const Row*> rows;
  rows.reserve(rows_.size());
  for (const Row& row : rows_) rows.push_back(&row);
  std::ranges::stable_sort(rows, [](const Row* a, const Row* b) { return is_busier(a->mean, b->mean); });
  rows.resize(std::min(count, rows.size()));
  return rows;
}

std::vector<const TrafficSummary::Row*> TrafficSummary::rows_of(const TrafficRates& rates) const {
  std::vector<const Row*> rows;
  rows.reserve(rates.rows.size());
  for (const PortRates& row : rates.rows) rows.push_back(&rows_[index_.at(row.place.key())]);
  return rows;
}

void TrafficSummary::add(const TrafficRates& rates) {
  seconds_ += rates.seconds;
  for (const PortRates& now : rates.rows) {
    const auto [entry, is_new] = index_.emplace(now.place.key(), rows_.size());
    if (is_new) rows_.push_back({now.place});
    Row& row = rows_[entry->second];
    if (now.errors) row.errors = row.errors.value_or(0) + *now.errors;
    row.errors_are_lower_bound = row.errors_are_lower_bound || now.errors_are_lower_bound;
    for (const Flow flow : flows) {
      const auto rate = now.per_second[flow];
      if (!rate || !now.seconds) continue;
      row.seconds[flow] += *now.seconds;
      const double mean = row.mean[flow].value_or(0);
      row.mean[flow] = mean + (*rate - mean) * *now.seconds / row.seconds[flow];
      row.is_lower_bound[flow] = row.is_lower_bound[flow] || now.is_lower_bound[flow];
      row.peak[flow] = std::max(row.peak[flow], rate);
    }
  }
}

}  // namespace rdmakit
