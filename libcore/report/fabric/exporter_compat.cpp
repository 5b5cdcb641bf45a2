#include "report/fabric/exporter_compat.hpp"

#include <set>

#include "base/text.hpp"
#include "model/fabric/links.hpp"

namespace rdmakit {
namespace {

/// The exporter copied GUIDs from ibqueryerrors' text: port GUIDs, padded only for the far end.
Labels exporter_labels(PortRef port) {
  PortRef peer = port.peer();
  return {{"component", port.node()->is_switch() ? "switch" : "ca"},
          {"local_name", port.node()->name},
          {"local_guid", fmt::format("{:#x}", port->port_guid.value_or(port.node()->guid))},
          {"local_port", port->number},
          {"remote_guid", peer ? guid_text(peer->port_guid.value_or(peer.node()->guid)) : ""},
          {"remote_port", peer ? std::to_string(peer->number) : ""},
          {"remote_name", peer ? peer.node()->name : ""}};
}

void write_exporter_ports(MetricWriter& metrics, const Sweep& sweep) {
  std::vector<std::pair<PortRef, Labels>> ports;
  for (PortRef port : listed_ports(sweep)) {
    const bool active = port->state == PortState::active || port->state == PortState::unknown;
    if (port->number != 0 && active) ports.emplace_back(port, exporter_labels(port));
  }
  const std::set never_exported{PortCounter::rcv_switch_relay_errors, PortCounter::vl_mapping_errors,
                                PortCounter::looping_errors, PortCounter::qp1_dropped};
  for (const PortCounterInfo& counter : port_counters()) {
    if (never_exported.contains(counter.id)) continue;
    metrics.family(fmt::format("infiniband_{}_total", to_lower(counter.info.name)), MetricType::counter,
                   fmt::format("{}{}", counter.info.meaning,
                               counter.info.unit == CounterUnit::words ? " In 4-byte words." : ""));
    for (const auto& [port, labels] : ports) metrics.sample(labels, sweep.sample(port)[counter.id]);
  }
  metrics.family("infiniband_speed", MetricType::gauge, "Signalling rate of one lane, in Gb/s.");
  for (const auto& [port, labels] : ports) {
    if (port->rate) metrics.sample(labels, lane_rate(port->rate->speed).signalling);
  }
  metrics.family("infiniband_width", MetricType::gauge, "Lanes in use.");
  for (const auto& [port, labels] : ports) {
    if (port->rate) metrics.sample(labels, port->rate->width);
  }
}

struct FailureGauge {
  std::string_view name;
  std::string_view help;
  /// Nothing for a gap that this gauge does not cover.
  std::optional<Labels> (*labels_of)(const Gap&);
};

std::string port_id(const Gap& gap) {
  return fmt::format("Lid {}", gap.lid.value_or(0));
}

Labels failed_query_labels(const Gap& gap, std::string_view counter_name) {
  return {{"counter_name", counter_name},
          {"local_name", gap.name},
          {"portid", port_id(gap)},
          {"port", gap.port.value_or(0)}};
}

const std::array<FailureGauge, 5> failure_gauges{{
    {"infiniband_bad_status_error", "1 for each directed-route query that failed.",
     [](const Gap& gap) -> std::optional<Labels> {
       if (gap.route.empty()) return std::nullopt;
       const bool timed_out = gap.reason == "no answer";
       return Labels{{"path", "DR path slid 0; dlid 0; " + gap.route},
                     {"status", timed_out ? "110" : "5"},
                     {"error", timed_out ? "Connection timed out" : gap.reason}};
     }},
    {"infiniband_mad_rpc_failed_error", "1 for each performance agent with a failed query.",
     [](const Gap& gap) -> std::optional<Labels> {
       if (gap.kind != GapKind::counter_query) return std::nullopt;
       return Labels{{"portid", port_id(gap)}};
     }},
    {"infiniband_query_cap_mask_error", "1 for each capability query that failed.",
     [](const Gap& gap) -> std::optional<Labels> {
       if (gap.attribute != "ClassPortInfo") return std::nullopt;
       return failed_query_labels(gap, "classportinfo");
     }},
    {"infiniband_print_error", "1 for each counter query that failed.",
     [](const Gap& gap) -> std::optional<Labels> {
       if (!gap.attribute.starts_with("PortCounters")) return std::nullopt;
       return failed_query_labels(
           gap, gap.attribute == "PortCounters" ? "IB_GSI_PORT_COUNTERS" : "IB_GSI_PORT_COUNTERS_EXT");
     }},
    {"infiniband_query_failed_error", "1 for each details query that failed.",
     [](const Gap& gap) -> std::optional<Labels> {
       if (!gap.attribute.ends_with("Details")) return std::nullopt;
       return Labels{{"counter_name", gap.attribute},
                     {"local_name", gap.name},
                     {"lid", gap.lid.value_or(0)},
                     {"port", gap.port.value_or(0)}};
     }},
}};

}  // namespace

void write_exporter_metrics(MetricWriter& metrics, const Sweep& sweep, std::optional<Seconds> sweep_time) {
  write_exporter_ports(metrics, sweep);
  for (const FailureGauge& gauge : failure_gauges) {
    metrics.family(gauge.name, MetricType::gauge, gauge.help);
    std::set<std::string> written;
    for (const Gap& gap : sweep.gaps) {
      const auto labels = gap.elsewhere ? std::nullopt : gauge.labels_of(gap);
      if (labels && written.insert(labels->text()).second) metrics.sample(*labels, 1);
    }
  }
  if (sweep_time)
    metrics.gauge("infiniband_ibqueryerrors_duration_seconds", "Time that the sweep took.",
                  sweep_time->count());
}

}  // namespace rdmakit
