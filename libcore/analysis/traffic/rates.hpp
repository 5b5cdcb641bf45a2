#pragma once

#include <algorithm>
#include <map>

#include "model/traffic/sample.hpp"

namespace rdmakit {

/// A RoCE port's signs of congestion in one direction.
struct Backpressure {
  std::optional<double> paused;  ///< The share of the time, on the priority and physical port that had most.
  std::optional<double> cnps_per_second;
};

/// What passed one port, or one node, in one interval. What is not known is absent.
struct PortRates {
  TrafficPlace place;
  std::optional<TrafficPlace> peer;
  TrafficPlace node;
  std::optional<double> capacity;
  std::optional<double> seconds;  ///< Between the two reads of this port.
  PerFlow<std::optional<uint64_t>> amounts;
  PerFlow<std::optional<double>> per_second;
  PerFlow<bool> is_lower_bound;  ///< Its counter stuck during the interval.
  std::optional<double>
      stalled;  ///< The share of the time spent waiting to send; of a node, its worst port's.
  std::optional<uint64_t> errors;
  bool errors_are_lower_bound = false;  ///< A fault counter was stuck, cleared or unread.
  std::map<std::string_view, uint64_t> risen_faults;
  bool is_roce = false;  ///< It counts pauses or CNPs.
  Backpressure sent;
  Backpressure received;

  std::optional<double> paused() const { return std::max(sent.paused, received.paused); }
  std::optional<double> cnps_per_second() const;
  /// The share of the link's data rate that a byte flow took.
  std::optional<double> utilization(Flow flow) const;
};

struct TrafficRates {
  double seconds = 0;
  std::vector<PortRates> rows;
};

/// A row for each port of `after`.
TrafficRates rates_between(const TrafficReading& before, const TrafficReading& after);
/// One row per node. A sum with an unknown part is unknown.
void sum_by_node(std::vector<PortRates>& rows);

/// Orders by the busier direction: bytes, or packets where bytes are unknown.
bool is_busier(const PerFlow<std::optional<double>>& a, const PerFlow<std::optional<double>>& b);
/// The busiest first.
void keep_busiest(std::vector<PortRates>& rows, size_t count);

/// Mean and peak over many intervals, in memory that does not grow with their number.
class TrafficSummary {
 public:
  struct Row {
    TrafficPlace place;
    PerFlow<std::optional<double>> mean;
    PerFlow<std::optional<double>> peak;
    PerFlow<double> seconds;  ///< For which the rate was known.
    std::optional<uint64_t> errors;
    PerFlow<bool> is_lower_bound;
    bool errors_are_lower_bound = false;
  };

  void add(const TrafficRates& rates);
  const std::vector<Row>& rows() const { return rows_; }
  /// The `count` rows with the highest means, busiest first.
  std::vector<const Row*> busiest(size_t count) const;
  /// Those of the ports of an interval that was added, in its order.
  std::vector<const Row*> rows_of(const TrafficRates& rates) const;
  double seconds() const { return seconds_; }

 private:
  std::vector<Row> rows_;
  std::map<TrafficPlace::Key, size_t> index_;
  double seconds_ = 0;
};

}  // namespace rdmakit
