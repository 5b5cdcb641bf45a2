#include "analysis/traffic/fabric_sample.hpp"

#include "base/text.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/stalls.hpp"

namespace rdmakit {
namespace {

TrafficPlace traffic_place(PortRef port) {
  return {port.node()->name, port.node()->guid, port->number, port->label};
}

/// Adapters that call themselves "HOST DEVICE" are that host's rails. Any other node stands alone: a
/// factory name says nothing about where an adapter is.
TrafficPlace node_place(const Node& node) {
  const auto words = split(node.name, ' ');
  if (node.type == NodeType::ca && words.size() == 2 && !node.name_is_shared) return {std::string(words[0])};
  return {node.name, node.guid};
}

void take_counters(TrafficPort& port, const PortSample& sample) {
  constexpr std::array<PortCounter, flows.size()> sources{PortCounter::xmit_data, PortCounter::rcv_data,
                                                          PortCounter::xmit_packets, PortCounter::rcv_packets,
                                                          PortCounter::xmit_wait};
  port.totals.time = sample.time;
  for (size_t i = 0; i < flows.size(); ++i) {
    const auto reading = sample.reading(sources[i]);
    const uint64_t scale = describe(sources[i]).info.unit == CounterUnit::words ? bytes_per_word : 1;
    if (reading && reading->value <= all_ones(64) / scale)
      port.totals.set(flows[i], reading->value * scale, reading->saturated);
  }
  for (const PortSample::Entry& entry : sample.entries()) {
    const CounterInfo& info = describe(entry.key).info;
    if (entry.known && is_fault(info.symptom)) port.faults.set(info.name, entry.value, entry.saturated);
  }
}

}  // namespace

std::vector<TrafficPort> traffic_ports(const Sweep& sweep) {
  std::vector<TrafficPort> ports;
  for (const PortRef port : listed_ports(sweep)) {
    if (!port->link_is_up() || port->number == 0) continue;
    TrafficPort& added =
        ports.emplace_back(TrafficPort{.place = traffic_place(port), .node = node_place(*port.node())});
    if (port.peer()) added.peer = traffic_place(port.peer());
    if (port->rate) added.capacity = data_bytes_per_second(port->rate->width, port->rate->speed);
    added.bytes_per_wait = bytes_per_wait_count(port);
    take_counters(added, sweep.sample(port));
  }
  return ports;
}

}  // namespace rdmakit
