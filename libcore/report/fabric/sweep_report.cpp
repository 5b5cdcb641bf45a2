#include "report/fabric/sweep_report.hpp"

#include <algorithm>
#include <set>

#include "analysis/fabric/naming.hpp"
#include "base/text.hpp"
#include "report/fabric/common.hpp"
#include "report/fabric/snapshot_writer.hpp"

namespace rdmakit {
namespace {

using PortRow = const FabricPort*;

Value error_digest(const FabricPort& port, const Thresholds& thresholds) {
  std::vector<std::string> errors;
  for (const PortCounterInfo& counter : port_counters()) {
    const Threshold& threshold = thresholds[counter.id];
    const auto value = port.counters[counter.id];
    if ((is_error(counter.info.symptom) || threshold.count) && value > threshold.count.value_or(0)) {
      errors.push_back(
          fmt::format("{}={}{}", counter.info.name, *value, port.counters.saturated(counter.id) ? "+" : ""));
    }
  }
  if (!errors.empty()) return join(errors, " ");
  return port.counters[PortCounter::link_downed] || port.counters[PortCounter::symbol_errors] ? Value("none")
                                                                                              : Value();
}

Value saturated_names(const FabricPort& port) {
  std::vector<std::string> names;
  for (const PortCounterInfo& counter : port_counters()) {
    if (port.counters.saturated(counter.id)) names.emplace_back(counter.info.name);
  }
  return join(names, " ");
}

FieldTable<PortRow> columns_of_sweep(const Thresholds& thresholds) {
  FieldTable<PortRow> columns =
      port_identity_columns<PortRow>([](const PortRow& port) -> const FabricPort& { return *port; });
  columns.insert(
      columns.end(),
      {
          {{"type", Cell::text, In::csv, "switch, ca or router"},
           [](PortRow p) { return type_value(*p->node); }},
          {{"lid", Cell::number, In::csv, "The port's base LID, or its switch's"},
           [](PortRow p) { return p->lid; }},
          {{"link", Cell::text, In::table, "Width and speed, or the state if not active"},
           [](PortRow p) { return link_digest(*p); },
           [](PortRow p) { return link_tone(*p); }},
          {{"state", Cell::text, In::csv, "down, init, armed or active"},
           [](PortRow p) { return state_value(*p); }},
          {{"physical_state", Cell::text, In::request, "polling, disabled, link_up and so on"},
           [](PortRow p) { return to_string(p->physical_state); }},
          {{"width", Cell::number, In::csv, "Lanes"}, [](PortRow p) { return width_value(p->rate); }},
          {{"speed", Cell::text, In::csv, "SDR to XDR"}, [](PortRow p) { return speed_value(p->rate); }},
          {{"gbps", Cell::number, In::csv, "The link's nominal rate in Gb/s"},
           [](PortRow p) { return gbps_value(p->rate); }},
          {{"tx_bytes", Cell::bytes, In::columns, "Bytes sent", "TX"},
           [](PortRow p) { return in_base_units(*p, PortCounter::xmit_data); }},
          {{"rx_bytes", Cell::bytes, In::columns, "Bytes received", "RX"},
           [](PortRow p) { return in_base_units(*p, PortCounter::rcv_data); }},
      });
  for (const PortCounterInfo& counter : port_counters()) {
    const std::string name(counter.info.name);
    columns.push_back({{name, Cell::number, In::csv, std::string(counter.info.meaning), name},
                       [id = counter.id](PortRow p) { return p->counters[id]; }});
  }
  columns.push_back({{"saturated", Cell::text, In::csv, "Counters that have stuck at their largest value"},
                     [](PortRow p) { return saturated_names(*p); }});
  columns.push_back(
      {{"errors", Cell::trailing, In::table, "Error counters above their threshold; + marks a saturated one"},
       [thresholds](PortRow p) { return error_digest(*p, thresholds); },
       [thresholds](PortRow p) {
         return error_digest(*p, thresholds) == "none" ? Tone::faint : Tone::warning;
       }});
  return columns;
}

void write_problem_metrics(MetricWriter& metrics, const Fabric& fabric) {
  metrics.family("ibfabric_problem", MetricType::gauge,
                 "1 for each node or port that could not be read in full.");
  std::set<std::string> written;
  for (const Gap& gap : fabric.gaps) {
    const Labels labels{
        {"kind", to_string(gap.kind)}, {"guid", guid_text(gap.guid)}, {"port", gap.port}, {"name", gap.name}};
    if (!gap.elsewhere && written.insert(labels.text()).second) metrics.sample(labels, 1);
  }
}

void write_sweep_metrics(MetricWriter& metrics, const Fabric& fabric) {
  const auto ports = listed_ports(fabric);
  std::vector<Labels> keys;
  keys.reserve(ports.size());
  for (PortRow port : ports) keys.push_back(port_key_labels(*port));
  const auto write_family = [&](std::string_view name, MetricType type, std::string_view help,
                                const auto& value_of) {
    metrics.family(name, type, help);
    for (size_t i = 0; i < ports.size(); ++i) metrics.sample(keys[i], value_of(*ports[i]));
  };

  metrics.family("ibfabric_port_info", MetricType::gauge,
                 "Names a port and its far end. Join it on guid and port.");
  for (size_t i = 0; i < ports.size(); ++i) {
    Labels labels = keys[i].with("name", ports[i]->node->name).add("type", type_value(*ports[i]->node));
    if (const FabricPort* peer = ports[i]->peer) {
      labels.add("peer_guid", guid_text(peer->node->guid))
          .add("peer_port", peer->number)
          .add("peer_name", peer->node->name);
    }
    metrics.sample(labels, 1);
  }
  write_family("ibfabric_port_state", MetricType::gauge, "1 down, 2 init, 3 armed, 4 active.",
               [](const FabricPort& p) {
                 return p.state != PortState::unknown ? Value(static_cast<unsigned>(p.state)) : Value();
               });
  write_family("ibfabric_port_lanes", MetricType::gauge, "Lanes in use.",
               [](const FabricPort& p) { return width_value(p.rate); });
  write_family("ibfabric_port_rate_bytes_per_second", MetricType::gauge,
               "The link's nominal rate in each direction.",
               [](const FabricPort& p) { return bytes_per_second_value(p.rate); });
  for (const PortCounterInfo& counter : port_counters()) {
    write_family(fmt::format("ibfabric_port_{}_total", counter.metric), MetricType::counter,
                 counter.info.meaning, [&](const FabricPort& p) { return in_base_units(p, counter.id); });
  }
  metrics.family("ibfabric_port_saturated", MetricType::gauge,
                 "1 for each counter that has stuck at its largest value.");
  for (size_t i = 0; i < ports.size(); ++i) {
    for (const PortCounterInfo& counter : port_counters()) {
      if (ports[i]->counters.saturated(counter.id))
        metrics.sample(keys[i].with("counter", counter.info.name), 1);
    }
  }
  write_problem_metrics(metrics, fabric);
}

}  // namespace

std::vector<ColumnSpec> sweep_columns() {
  return column_specs(columns_of_sweep({}));
}

Report sweep_report(const Fabric& fabric, const Thresholds& thresholds) {
  Report report;
  describe_source(report, fabric);
  report.table = [&fabric, thresholds] {
    return make_table(columns_of_sweep(thresholds), listed_ports(fabric));
  };
  report.json = [&fabric](JsonWriter& json) { write_snapshot(json, fabric); };
  report.metrics = [&fabric](MetricWriter& metrics) { write_sweep_metrics(metrics, fabric); };
  return report;
}

}  // namespace rdmakit
