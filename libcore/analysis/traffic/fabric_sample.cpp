#include "analysis/traffic/fabric_sample.hpp"

#include "analysis/fabric/naming.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

TrafficPlace traffic_place(const FabricPort& port) {
  return {port.node->name, port.node->guid, port.number};
}

/// Adapters that call themselves "HOST DEVICE" are that host's rails. Any other node stands alone: a
/// factory name says nothing about where an adapter is.
TrafficPlace node_place(const FabricNode& node) {
  const auto words = split(node.name, ' ');
  if (node.type == NodeType::ca && words.size() == 2 && !node.name_is_shared) return {std::string(words[0])};
  return {node.name, node.guid};
}

std::optional<CounterReading> reading_of(const FabricPort& port, PortCounter counter) {
  const auto value = port.counters[counter];
  const uint64_t scale = describe(counter).info.unit == CounterUnit::words ? bytes_per_word : 1;
  if (!value || *value > all_ones(64) / scale) return std::nullopt;
  return CounterReading{*value * scale, port.counters.saturated(counter)};
}

}  // namespace

std::vector<TrafficPort> port_samples(const Fabric& fabric) {
  constexpr std::array<PortCounter, flows.size()> sources{PortCounter::xmit_data, PortCounter::rcv_data,
                                                          PortCounter::xmit_packets, PortCounter::rcv_packets,
                                                          PortCounter::xmit_wait};
  std::vector<TrafficPort> samples;
  for (const FabricPort* port : listed_ports(fabric)) {
    if (!port->link_is_up() || port->number == 0) continue;
    TrafficPort sample{
        .place = traffic_place(*port), .node = node_place(*port->node), .read_at = port->read_at};
    if (port->peer != nullptr) sample.peer = traffic_place(*port->peer);
    if (port->rate) sample.capacity = data_bytes_per_second(port->rate->width, port->rate->speed);
    for (size_t i = 0; i < flows.size(); ++i) sample.totals[flows[i]] = reading_of(*port, sources[i]);
    for (const PortCounterInfo& counter : port_counters()) {
      if (is_fault(counter.info.symptom) && port->counters[counter.id]) {
        sample.faults.emplace_back(counter.info.name, reading_of(*port, counter.id));
      }
    }
    samples.push_back(std::move(sample));
  }
  return samples;
}

}  // namespace rdmakit
