#pragma once

#include <string>
#include <vector>

#include "format/metric_writer.hpp"
#include "model/host/counter.hpp"

namespace rdmakit {

/// The counters of one port or device.
struct LabelledCounters {
  Labels labels;
  const Counters* counters = nullptr;
};

/// A family for each counter, known or not, and PREFIX_saturated. Bytes and packets go under the same
/// names whatever the driver.
void write_counter_metrics(MetricWriter& metrics, const std::string& prefix,
                           const std::vector<LabelledCounters>& sources);

/// InfiniBand's words as bytes, and milliseconds as seconds.
Value in_base_units(const Counter& counter);

/// The name of a counter's family.
std::string counter_metric_name(const std::string& prefix, const Counter& counter);

}  // namespace rdmakit
