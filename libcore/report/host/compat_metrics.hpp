#pragma once

#include <string>
#include <string_view>

#include "format/metric_writer.hpp"
#include "model/host/host.hpp"

namespace rdmakit {

/// An exporter that rdmastat replaces, with its metrics' names, labels and units.
struct HostExporter {
  std::string_view name;
  std::string_view scrape_prefix;
  /// Whether it has a metric for the counter. No other needs reading.
  bool (*exports)(CounterGroup group, const std::string& name);
  void (*write)(MetricWriter& metrics, const HostSnapshot& host);
};

HostExporter node_exporter();
HostExporter amazon_efa_exporter();

}  // namespace rdmakit
