#include <algorithm>
#include <map>

#include "model/host/catalogue.hpp"
#include "report/host/compat_metrics.hpp"

namespace rdmakit {
namespace {

bool efa_exporter_has(CounterGroup group, const std::string& name) {
  if (group != CounterGroup::hardware) return false;
  const auto drivers = drivers_with(name);
  return name == "lifespan" || std::find(drivers.begin(), drivers.end(), "efa") != drivers.end();
}

/// udev names EFA devices after their slot, so without a driver only the counters can tell.
bool is_efa(const HostDevice& device) {
  if (device.driver) return device.driver == "efa";
  return std::any_of(device.ports.begin(), device.ports.end(), [](const HostPort& port) {
    return find_counter(port.counters, CounterGroup::hardware, "rx_drops") != nullptr;
  });
}

/// The exporter declares a port label on the device's own counters too. An EFA device has one port.
void write_efa_exporter_metrics(MetricWriter& metrics, const HostSnapshot& host) {
  std::map<std::string_view, std::vector<std::pair<Labels, const Counter*>>> families;
  metrics.family("node_amazonefa_info", MetricType::gauge, "1 for each EFA device.");
  for (const HostDevice& device : host.devices) {
    if (!is_efa(device)) continue;
    metrics.sample({{"device", device.name}}, 1);
    for (const HostPort& port : device.ports) {
      const Labels labels{{"device", device.name}, {"port", port.number}};
      for (const Counter& counter : port.counters) families[counter.name].emplace_back(labels, &counter);
      if (&port != &device.ports.front()) continue;
      for (const Counter& counter : device.counters) {
        if (find_counter(port.counters, counter.group, counter.name) != nullptr) continue;
        families[counter.name].emplace_back(labels, &counter);
      }
    }
  }
  for (const auto& [name, samples] : families) {
    const Counter& first = *samples.front().second;
    if (first.info == nullptr || first.info->name != name || !efa_exporter_has(first.group, first.name))
      continue;
    metrics.family("node_amazonefa_" + first.name, MetricType::counter, first.info->meaning);
    for (const auto& [labels, counter] : samples) metrics.sample(labels, counter->value);
  }
}

}  // namespace

HostExporter amazon_efa_exporter() {
  return {"amazonefa", "rdma_compat_amazonefa", efa_exporter_has, write_efa_exporter_metrics};
}

}  // namespace rdmakit
