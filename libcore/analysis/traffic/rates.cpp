#include "analysis/traffic/rates.hpp"

#include <algorithm>

#include "analysis/counter_change.hpp"

namespace rdmakit {
namespace {

std::optional<uint64_t> exact_change(const std::optional<CounterReading>& before,
                                     const std::optional<CounterReading>& after) {
  return before && after ? counter_change(*before, *after).exactly() : std::nullopt;
}

template <class T>
void add_to(std::optional<T>& sum, const std::optional<T>& part) {
  sum = sum && part ? std::optional(*sum + *part) : std::nullopt;
}

/// A counter that is stuck or was cleared must not hide the errors that the others saw.
void count_known_errors(PortRates& row) {
  if (row.risen_faults.empty()) return;
  row.errors = 0;
  for (const auto& [name, rise] : row.risen_faults) *row.errors += rise;
}

void measure(PortRates& row, const TrafficPort& before, const TrafficPort& after) {
  row.seconds = Seconds(after.read_at - before.read_at).count();
  for (const Flow flow : flows) {
    row.amounts[flow] = exact_change(before.totals[flow], after.totals[flow]);
    if (row.amounts[flow]) row.per_second[flow] = static_cast<double>(*row.amounts[flow]) / *row.seconds;
  }
  if (after.faults.empty() || !after.faults_are_fresh) return;
  row.errors = 0;
  for (const auto& fault : after.faults) {
    const auto earlier = std::find_if(before.faults.begin(), before.faults.end(),
                                      [&](const auto& f) { return f.first == fault.first; });
    const auto rise =
        earlier != before.faults.end() ? exact_change(earlier->second, fault.second) : std::nullopt;
    add_to(row.errors, rise);
    if (rise > 0U) row.risen_faults[fault.first] += *rise;
  }
  count_known_errors(row);
}

}  // namespace

std::optional<double> PortRates::utilization(Flow flow) const {
  return per_second[flow] && capacity > 0.0 ? std::optional(*per_second[flow] / *capacity) : std::nullopt;
}

TrafficRates rates_between(const TrafficSample& before, const TrafficSample& after) {
  std::map<TrafficPlace::Key, const TrafficPort*> earlier;
  for (const TrafficPort& port : before.ports) earlier.emplace(port.place.key(), &port);

  TrafficRates rates{Seconds(after.time - before.time).count()};
  rates.rows.reserve(after.ports.size());
  double measured = 0;
  for (const TrafficPort& port : after.ports) {
    rates.rows.push_back({port.place, port.peer, port.node, port.capacity});
    const auto found = earlier.find(port.place.key());
    if (found == earlier.end() || found->second->read_at == SteadyTime() ||
        port.read_at <= found->second->read_at)
      continue;
    measure(rates.rows.back(), *found->second, port);
    rates.seconds += (*rates.rows.back().seconds - rates.seconds) / ++measured;  // The mean so far.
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
    add_to(sum.errors, row.errors);
    for (const Flow flow : flows) {
      add_to(sum.amounts[flow], row.amounts[flow]);
      add_to(sum.per_second[flow], row.per_second[flow]);
    }
    for (const auto& [name, rise] : row.risen_faults) sum.risen_faults[name] += rise;
    count_known_errors(sum);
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

void TrafficSummary::add(const TrafficRates& rates) {
  seconds_ += rates.seconds;
  for (const PortRates& now : rates.rows) {
    const auto [entry, is_new] = index_.emplace(now.place.key(), rows_.size());
    if (is_new) rows_.push_back({now.place});
    Row& row = rows_[entry->second];
    if (now.errors) row.errors = row.errors.value_or(0) + *now.errors;
    for (const Flow flow : flows) {
      const auto rate = now.per_second[flow];
      if (!rate || !now.seconds) continue;
      row.seconds[flow] += *now.seconds;
      const double mean = row.mean[flow].value_or(0);
      row.mean[flow] = mean + (*rate - mean) * *now.seconds / row.seconds[flow];
      row.peak[flow] = std::max(row.peak[flow], rate);
    }
  }
}

}  // namespace rdmakit
