#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/host/catalogue.hpp"
#include "report/host/compat_metrics.hpp"
#include "report/host/counter_metrics.hpp"

namespace rdmakit {
namespace {

using Group = CounterGroup;

struct PeerMetric {
  Group group;
  std::string_view file;
  std::string_view name;  ///< Between node_infiniband_ and _total.
};

constexpr auto peer_metrics = std::to_array<PeerMetric>({
    {Group::extended, "port_multicast_rcv_packets", "legacy_multicast_packets_received"},
    {Group::extended, "port_multicast_xmit_packets", "legacy_multicast_packets_transmitted"},
    {Group::extended, "port_rcv_data_64", "legacy_data_received_bytes"},
    {Group::extended, "port_rcv_packets_64", "legacy_packets_received"},
    {Group::extended, "port_unicast_rcv_packets", "legacy_unicast_packets_received"},
    {Group::extended, "port_unicast_xmit_packets", "legacy_unicast_packets_transmitted"},
    {Group::extended, "port_xmit_data_64", "legacy_data_transmitted_bytes"},
    {Group::extended, "port_xmit_packets_64", "legacy_packets_transmitted"},
    {Group::standard, "excessive_buffer_overrun_errors", "excessive_buffer_overrun_errors"},
    {Group::standard, "link_downed", "link_downed"},
    {Group::standard, "link_error_recovery", "link_error_recovery"},
    {Group::standard, "local_link_integrity_errors", "local_link_integrity_errors"},
    {Group::standard, "multicast_rcv_packets", "multicast_packets_received"},
    {Group::standard, "multicast_xmit_packets", "multicast_packets_transmitted"},
    {Group::standard, "port_rcv_constraint_errors", "port_constraint_errors_received"},
    {Group::standard, "port_xmit_constraint_errors", "port_constraint_errors_transmitted"},
    {Group::standard, "port_rcv_data", "port_data_received_bytes"},
    {Group::standard, "port_xmit_data", "port_data_transmitted_bytes"},
    {Group::standard, "port_rcv_discards", "port_discards_received"},
    {Group::standard, "port_xmit_discards", "port_discards_transmitted"},
    {Group::standard, "port_rcv_errors", "port_errors_received"},
    {Group::standard, "port_rcv_packets", "port_packets_received"},
    {Group::standard, "port_xmit_packets", "port_packets_transmitted"},
    {Group::standard, "port_xmit_wait", "port_transmit_wait"},
    {Group::standard, "unicast_rcv_packets", "unicast_packets_received"},
    {Group::standard, "unicast_xmit_packets", "unicast_packets_transmitted"},
    {Group::standard, "port_rcv_remote_physical_errors", "port_receive_remote_physical_errors"},
    {Group::standard, "port_rcv_switch_relay_errors", "port_receive_switch_relay_errors"},
    {Group::standard, "symbol_error", "symbol_error"},
    {Group::standard, "VL15_dropped", "vl15_dropped"},
    {Group::hardware, "duplicate_request", "duplicate_requests_packets"},
    {Group::hardware, "implied_nak_seq_err", "implied_nak_seq_errors"},
    {Group::hardware, "local_ack_timeout_err", "local_ack_timeout_errors"},
    {Group::hardware, "np_cnp_sent", "np_cnp_packets_sent"},
    {Group::hardware, "np_ecn_marked_roce_packets", "np_ecn_marked_roce_packets_received"},
    {Group::hardware, "out_of_buffer", "out_of_buffer_drops"},
    {Group::hardware, "out_of_sequence", "out_of_sequence_packets_received"},
    {Group::hardware, "packet_seq_err", "packet_sequence_errors"},
    {Group::hardware, "req_cqe_error", "req_cqes_errors"},
    {Group::hardware, "req_cqe_flush_error", "req_cqes_flush_errors"},
    {Group::hardware, "req_remote_access_errors", "req_remote_access_errors"},
    {Group::hardware, "req_remote_invalid_request", "req_remote_invalid_request_errors"},
    {Group::hardware, "resp_cqe_error", "resp_cqes_errors"},
    {Group::hardware, "resp_cqe_flush_error", "resp_cqes_flush_errors"},
    {Group::hardware, "resp_local_length_error", "resp_local_length_errors"},
    {Group::hardware, "resp_remote_access_errors", "resp_remote_access_errors"},
    {Group::hardware, "rnr_nak_retry_err", "rnr_nak_retry_packets_received"},
    {Group::hardware, "roce_adp_retrans", "roce_adp_retransmits"},
    {Group::hardware, "roce_adp_retrans_to", "roce_adp_retransmits_timeout"},
    {Group::hardware, "roce_slow_restart", "roce_slow_restart_used"},
    {Group::hardware, "roce_slow_restart_cnps", "roce_slow_restart_cnps"},
    {Group::hardware, "roce_slow_restart_trans", "roce_slow_restart"},
    {Group::hardware, "rp_cnp_handled", "rp_cnp_packets_handled"},
    {Group::hardware, "rp_cnp_ignored", "rp_cnp_ignored_packets_received"},
    {Group::hardware, "rx_atomic_requests", "rx_atomic_requests"},
    {Group::hardware, "rx_dct_connect", "rx_dct_connect_requests"},
    {Group::hardware, "rx_read_requests", "rx_read_requests"},
    {Group::hardware, "rx_write_requests", "rx_write_requests"},
    {Group::hardware, "rx_icrc_encapsulated", "rx_icrc_encapsulated_errors"},
});

bool node_exporter_has(CounterGroup group, const std::string& name) {
  return name == "lifespan" ||
         std::any_of(peer_metrics.begin(), peer_metrics.end(),
                     [&](const PeerMetric& metric) { return metric.group == group && metric.file == name; });
}

void write_node_exporter_metrics(MetricWriter& metrics, const HostSnapshot& host) {
  metrics.family("node_infiniband_info", MetricType::gauge, "1 for each device; the labels describe it.");
  for (const HostDevice& device : host.devices) {
    metrics.sample({{"board_id", device.board.value_or("")},
                    {"device", device.name},
                    {"firmware_version", device.firmware.value_or("")},
                    {"hca_type", device.model.value_or("")}},
                   1);
  }
  std::vector<std::pair<Labels, const HostPort*>> ports;
  for (const HostPort* port : all_ports(host)) {
    ports.emplace_back(Labels{{"device", port->device}, {"port", port->number}}, port);
  }
  const auto family = [&](std::string_view name, MetricType type, std::string_view help,
                          const auto& value_of) {
    metrics.family(fmt::format("node_infiniband_{}{}", name, type == MetricType::counter ? "_total" : ""),
                   type, help);
    for (const auto& [labels, port] : ports) metrics.sample(labels, value_of(*port));
  };
  family("state_id", MetricType::gauge, "The port's state: 1 down, 2 init, 3 armed, 4 active.",
         [](const HostPort& port) { return port.state_code; });
  family("physical_state_id", MetricType::gauge,
         "The port's physical state: 2 polling, 3 disabled, 5 link up.",
         [](const HostPort& port) { return port.physical_state_code; });
  family("rate_bytes_per_second", MetricType::gauge,
         "The rate that the kernel gives for the port, up or down.", [](const HostPort& port) {
           return port.reported_rate ? Value(port.reported_rate->bytes_per_second()) : Value();
         });
  family("lifespan_seconds", MetricType::gauge,
         "How long the kernel reuses a reading of hw_counters, rounded down.", [](const HostPort& port) {
           const Counter* lifespan = find_counter(port.counters, Group::hardware, "lifespan");
           return lifespan != nullptr ? Value(lifespan->value / 1000) : Value();
         });
  for (const PeerMetric& metric : peer_metrics) {
    family(metric.name, MetricType::counter, describe_counter(metric.group, metric.file)->meaning,
           [&](const HostPort& port) {
             const Counter* counter = find_counter(port.counters, metric.group, metric.file);
             return counter != nullptr ? in_base_units(*counter) : Value();
           });
  }
}

}  // namespace

HostExporter node_exporter() {
  return {"node_exporter", "rdma_compat_infiniband", node_exporter_has, write_node_exporter_metrics};
}

}  // namespace rdmakit
