#include "report/traffic/rates_report.hpp"

#include <algorithm>
#include <ctime>

#include "base/humanize.hpp"
#include "format/table_writer.hpp"
#include "model/guid.hpp"

namespace rdmakit {
namespace {

using RatesRow = const PortRates*;

struct FlowNames {
  Flow flow;
  std::string_view column;
  std::string_view metric;
  std::string_view what;
};
constexpr std::array<FlowNames, flows.size()> flow_names{{
    {Flow::tx_bytes, "tx_bytes", "transmit_bytes", "Bytes sent"},
    {Flow::rx_bytes, "rx_bytes", "receive_bytes", "Bytes received"},
    {Flow::tx_packets, "tx_packets", "transmit_packets", "Packets sent"},
    {Flow::rx_packets, "rx_packets", "receive_packets", "Packets received"},
    {Flow::tx_wait, "tx_wait", "transmit_wait_ticks", "Ticks spent waiting to send"},
}};

std::string time_of_day(WallTime time) {
  const std::time_t seconds = WallClock::to_time_t(time);
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return fmt::format("{:02}:{:02}:{:02}", parts.tm_hour, parts.tm_min, parts.tm_sec);
}

NamedValues identity_fields(const TrafficPlace& place, TrafficScope scope) {
  if (scope == TrafficScope::local) return {{"device", place.name}, {"port", place.port}};
  return {{"guid", guid_text(place.guid)}, {"port", place.port}, {"name", place.name}};
}

FieldTable<RatesRow> place_columns(TrafficScope scope, WallTime time) {
  const Field<RatesRow> stamp{{"time", Cell::text, In::csv, "When the interval ended, in UTC"},
                              [time](RatesRow) { return to_rfc3339(time); }};
  const auto name = [](RatesRow row) { return row->place.name; };
  const auto port = [](RatesRow row) { return row->place.port; };
  if (scope == TrafficScope::local) {
    return {stamp,
            {{"clock", Cell::text, In::table, "The same, as local time of day", "TIME"},
             [time](RatesRow) { return time_of_day(time); }},
            {{"label", Cell::elastic, In::table, "Device and port", "PORT"},
             [](RatesRow row) { return row->place.label(); }},
            {{"device", Cell::text, In::csv, "The device, or the host with --by node"}, name},
            {{"port", Cell::number, In::csv, "The port's number"}, port}};
  }
  return {stamp,
          {{"guid", Cell::text, In::csv, "The node's GUID"},
           [](RatesRow row) { return guid_text(row->place.guid); }},
          {{"name", Cell::elastic, In::columns, "The node's name"}, name},
          {{"port", Cell::number, In::columns, "The port's number"}, port},
          {{"peer", Cell::elastic, In::csv, "The far end, as name/port"},
           [](RatesRow row) { return row->peer ? Value(row->peer->label()) : Value(); }}};
}

/// The members that JSON has too.
FieldTable<RatesRow> measure_columns(TrafficScope scope) {
  const bool local = scope == TrafficScope::local;
  FieldTable<RatesRow> columns;
  for (const auto& [flow, name, heading] : {std::tuple(Flow::tx_bytes, "tx_utilization", "TX%"),
                                            std::tuple(Flow::rx_bytes, "rx_utilization", "RX%")}) {
    columns.push_back(
        {{name, Cell::percent, In::columns, "The share of the link's data rate", heading},
         [id = flow](RatesRow row) { return row->utilization(id); },
         [id = flow](RatesRow row) { return row->utilization(id) > 0.9 ? Tone::warning : Tone::plain; }});
  }
  for (const FlowNames& names : flow_names) {
    if (local && names.flow == Flow::tx_wait) continue;
    const bool bytes = names.flow <= Flow::rx_bytes;
    const bool in_table = names.flow == Flow::tx_wait || (local && !bytes);
    const char* heading = !in_table                        ? ""
                          : names.flow == Flow::tx_wait    ? "WAIT/s"
                          : names.flow == Flow::tx_packets ? "TX PKT/s"
                                                           : "RX PKT/s";
    columns.push_back({{fmt::format("{}_per_second", names.column), Cell::count,
                        in_table ? In::columns : In::csv, fmt::format("{} per second", names.what), heading},
                       [flow = names.flow](RatesRow row) { return row->per_second[flow]; }});
    columns.push_back({{std::string(names.column), Cell::number, In::request,
                        fmt::format("{} in the interval", names.what)},
                       [flow = names.flow](RatesRow row) { return row->amounts[flow]; }});
  }
  columns.push_back({{"seconds", Cell::decimal, In::csv, "The time between the two reads of this port"},
                     [](RatesRow row) { return row->seconds; }});
  columns.push_back({{"errors", Cell::count, In::columns, "How far the fault counters rose", "ERR"},
                     [](RatesRow row) { return row->errors; },
                     [](RatesRow row) { return row->risen_faults.empty() ? Tone::plain : Tone::critical; }});
  return columns;
}

FieldTable<RatesRow> columns_of_traffic(TrafficScope scope, RateUnit unit, WallTime time) {
  FieldTable<RatesRow> columns = place_columns(scope, time);
  columns.push_back(
      {{"tx", Cell::decimal, In::table, "Sent, in the chosen units", fmt::format("TX {}", unit.label)},
       [unit](RatesRow row) { return unit.of(row->per_second[Flow::tx_bytes]); }});
  columns.push_back(
      {{"rx", Cell::decimal, In::table, "Received, in the chosen units", fmt::format("RX {}", unit.label)},
       [unit](RatesRow row) { return unit.of(row->per_second[Flow::rx_bytes]); }});
  const FieldTable<RatesRow> measures = measure_columns(scope);
  columns.insert(columns.end(), measures.begin(), measures.end());
  if (scope == TrafficScope::fabric) {
    const auto both_ways = [](RatesRow row) {
      const auto& rates = row->per_second;
      return rates[Flow::tx_packets] && rates[Flow::rx_packets]
                 ? Value(*rates[Flow::tx_packets] + *rates[Flow::rx_packets])
                 : Value();
    };
    columns.insert(
        columns.end() - 1,
        {{"packets", Cell::count, In::table, "Packets per second, both ways", "PKT/s"}, both_ways});
  }
  return columns;
}

void write_rates_json(JsonWriter& json, const TrafficRates& rates, TrafficScope scope) {
  const FieldTable<RatesRow> measures = measure_columns(scope);
  json.member("seconds", rates.seconds);
  json.key("ports").objects(rates.rows, [&](const PortRates& row) {
    json.members(identity_fields(row.place, scope));
    if (row.peer) json.key("peer").object([&] { json.members(identity_fields(*row.peer, scope)); });
    if (!row.peer && scope == TrafficScope::fabric) json.member("peer", Value());
    for (const auto& column : measures) json.member(column.spec.name, column.value(&row));
    json.key("new_errors").object([&] {
      for (const auto& [name, rise] : row.risen_faults) json.member(name, rise);
    });
  });
}

void write_rates_metrics(MetricWriter& metrics, const TrafficRates& rates, TrafficScope scope) {
  std::vector<Labels> labels(rates.rows.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    for (const auto& [name, value] : identity_fields(rates.rows[i].place, scope)) labels[i].add(name, value);
  }
  const auto write_gauges = [&](std::string_view name, const std::string& help, const auto& value_of) {
    metrics.family(fmt::format("{}_{}", traffic_metric_prefix(scope), name), MetricType::gauge, help);
    for (size_t i = 0; i < labels.size(); ++i) metrics.sample(labels[i], value_of(rates.rows[i]));
  };
  for (const FlowNames& names : flow_names) {
    write_gauges(fmt::format("{}_per_second", names.metric),
                 fmt::format("{} per second in the last interval.", names.what),
                 [&](const PortRates& row) { return row.per_second[names.flow]; });
  }
  write_gauges("transmit_utilization_ratio", "The share of the link's data rate that sending took.",
               [](const PortRates& row) { return row.utilization(Flow::tx_bytes); });
  write_gauges("receive_utilization_ratio", "The share of the link's data rate that receiving took.",
               [](const PortRates& row) { return row.utilization(Flow::rx_bytes); });
  write_gauges("new_errors", "How far the fault counters rose in the last interval.",
               [](const PortRates& row) { return row.errors; });
}

FieldTable<const TrafficSummary::Row*> columns_of_summary(RateUnit unit, bool in_packets) {
  using Row = const TrafficSummary::Row*;
  FieldTable<Row> columns{{{"port", Cell::elastic}, [](Row row) { return row->place.label(); }}};
  const Cell cell = in_packets ? Cell::count : Cell::decimal;
  const RateUnit scale = in_packets ? RateUnit{"", 1} : unit;
  for (const auto& [side, flow] : {std::pair("TX", in_packets ? Flow::tx_packets : Flow::tx_bytes),
                                   std::pair("RX", in_packets ? Flow::rx_packets : Flow::rx_bytes)}) {
    columns.push_back({{fmt::format("{} mean", side), cell},
                       [scale, id = flow](Row row) { return scale.of(row->mean[id]); }});
    columns.push_back({{fmt::format("{} peak", side), cell},
                       [scale, id = flow](Row row) { return scale.of(row->peak[id]); }});
  }
  columns.push_back({{"errors", Cell::count}, [](Row row) { return row->errors; }});
  return columns;
}

}  // namespace

std::string_view traffic_metric_prefix(TrafficScope scope) {
  return scope == TrafficScope::local ? "rdma_traffic" : "ibfabric_traffic";
}

std::vector<ColumnSpec> traffic_columns(TrafficScope scope, RateUnit unit) {
  return column_specs(columns_of_traffic(scope, unit, {}));
}

Report traffic_report(const TrafficRates& rates, const TrafficSample& sample, TrafficScope scope,
                      RateUnit unit) {
  const WallTime time = WallClock::now();
  return {
      .table = [&rates, scope, unit,
                time] { return make_table(columns_of_traffic(scope, unit, time), pointers_to(rates.rows)); },
      .json = [&rates, scope](JsonWriter& json) { write_rates_json(json, rates, scope); },
      .metrics = [&rates, scope](MetricWriter& metrics) { write_rates_metrics(metrics, rates, scope); },
      .problems = sample.problems,
      .notes = sample.notes,
      .host = sample.host,
      .time = time};
}

Report traffic_summary_report(const TrafficSummary& summary, RateUnit unit, std::optional<size_t> top) {
  return {.prose = [&summary, unit, top](Page& page) {
    auto rows = pointers_to(summary.rows());
    if (top) {
      std::stable_sort(rows.begin(), rows.end(),
                       [](const auto* a, const auto* b) { return is_busier(a->mean, b->mean); });
      rows.resize(std::min(*top, rows.size()));
    }
    // Ports that count no bytes get a table of their own, in packets.
    for (const bool in_packets : {false, true}) {
      auto some = rows;
      std::erase_if(some, [&](const auto* row) {
        return in_packets != (!row->mean[Flow::tx_bytes] && row->mean[Flow::tx_packets]);
      });
      if (some.empty()) continue;
      page.end_line();
      page.paragraph(fmt::format("Mean and peak over {}, in {}:", human_duration(Seconds(summary.seconds())),
                                 in_packets ? "packets/s" : unit.label));
      TableWriter().write(page, make_table(columns_of_summary(unit, in_packets), some), {});
    }
  }};
}

}  // namespace rdmakit
