#include "report/traffic/rates_report.hpp"

#include <algorithm>

#include "analysis/host/pauses.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "format/list_fields.hpp"
#include "format/table_writer.hpp"
#include "model/fabric/stalls.hpp"

namespace rdmakit {
namespace {

using RatesRow = const PortRates*;

struct FlowNames {
  Flow flow;
  std::string_view column;
  std::string_view metric;
  std::string_view what;
  std::string_view heading;
};
constexpr std::array<FlowNames, flows.size()> flow_names{{
    {Flow::tx_bytes, "tx_bytes", "transmit_bytes", "Bytes sent"},
    {Flow::rx_bytes, "rx_bytes", "receive_bytes", "Bytes received"},
    {Flow::tx_packets, "tx_packets", "transmit_packets", "Packets sent", "TX PKT/s"},
    {Flow::rx_packets, "rx_packets", "receive_packets", "Packets received", "RX PKT/s"},
    {Flow::tx_wait, "tx_wait", "transmit_wait_ticks", "Ticks spent waiting to send", "WAIT/s"},
}};

std::string time_of_day(WallTime time) {
  const std::string text = to_local_text(time);
  return text.substr(text.find(' ') + 1);
}

/// Which port or node a row is about.
FieldTable<TrafficPlace> place_fields(TrafficScope scope) {
  using Place = const TrafficPlace&;
  constexpr In everywhere = In::json | In::labels;
  const auto name = [](Place place) { return place.name; };
  const auto port = [](Place place) { return place.port; };
  if (scope == TrafficScope::local) {
    return {{{"label", Cell::address, In::table, "Device and port", "PORT"},
             [](Place place) { return place.address(); }},
            {{"device", Cell::text, In::csv | everywhere, "The device, or the host with --by node"}, name},
            {{"port", Cell::number, In::csv | everywhere, "The port's number"}, port}};
  }
  return {{{"guid", Cell::text, In::csv | everywhere, "The node's GUID"},
           [](Place place) { return guid_text(place.guid); }},
          {{"name", Cell::address, In::columns | everywhere, "The node's name"}, name},
          {{"port", Cell::number, In::columns | everywhere, "The port's number"}, port},
          {{"label", Cell::text, In::table_if_known | In::csv_end | In::json,
            "The port's name on the front panel"},
           [](Place place) { return text_or_absent(place.label); }}};
}

FieldTable<RatesRow> identity_fields(TrafficScope scope, WallTime time) {
  FieldTable<RatesRow> stamps{{{"time", Cell::text, In::csv, "When the interval ended, in UTC"},
                               [time](RatesRow) { return to_rfc3339(time); }}};
  auto place = fields_of_part<RatesRow>(place_fields(scope),
                                        [](RatesRow row) -> const TrafficPlace& { return row->place; });
  if (scope == TrafficScope::local) {
    stamps.push_back(
        {{"clock", Cell::text, In::table, "When the interval ended, as local time of day", "TIME"},
         [time](RatesRow) { return time_of_day(time); }});
    return stamps + place;
  }
  place.push_back({.spec = {"peer", Cell::address, In::csv | In::json, "The far end, as name/port"},
                   .value =
                       [](RatesRow row) {
                         return row->peer ? Value(port_address(row->peer->name, *row->peer->port, ""))
                                          : Value();
                       },
                   .json =
                       [members = place_fields(scope)](JsonWriter& json, RatesRow row) {
                         if (!row->peer) return json.value({});
                         json.object([&] { write_members(json, members, *row->peer); });
                       }});
  return stamps + place;
}

/// A field that is a lower bound whenever the flow is.
Field<RatesRow> flow_field(Flow flow, ColumnSpec spec, std::function<Value(RatesRow)> value,
                           std::function<Tone(RatesRow)> tone = {}) {
  return {std::move(spec), std::move(value), std::move(tone), {}, [flow](RatesRow row) {
            return row->is_lower_bound[flow];
          }};
}

std::vector<std::string> lower_bounds_of(const PortRates& row) {
  std::vector<std::string> names;
  for (const FlowNames& each : flow_names) {
    if (row.is_lower_bound[each.flow]) names.emplace_back(each.column);
  }
  if (row.errors_are_lower_bound) names.emplace_back("errors");
  return names;
}

FieldTable<RatesRow> byte_rate_fields(RateUnit unit) {
  FieldTable<RatesRow> rates;
  FieldTable<RatesRow> shares;
  for (const auto& [flow, side, what] :
       {std::tuple(Flow::tx_bytes, "tx", "Sent"), std::tuple(Flow::rx_bytes, "rx", "Received")}) {
    rates.push_back(flow_field(flow,
                               {side, Cell::decimal, In::table, fmt::format("{}, in the chosen units", what),
                                fmt::format("{} {}", to_upper(side), unit.label)},
                               [unit, id = flow](RatesRow row) { return unit.of(row->per_second[id]); }));
    shares.push_back(flow_field(
        flow,
        {fmt::format("{}_utilization", side), Cell::percent, In::columns | In::json,
         "The share of the link's data rate", to_upper(side) + "%"},
        [id = flow](RatesRow row) { return row->utilization(id); },
        [id = flow](RatesRow row) { return row->utilization(id) > 0.9 ? Tone::warning : Tone::plain; }));
  }
  return rates + shares;
}

struct BackpressureSide {
  Backpressure PortRates::*part;
  std::string_view column;
  std::string_view metric;
  std::string_view paused;
  std::string_view cnps;
};
constexpr std::array<BackpressureSide, 2> backpressure_sides{{
    {&PortRates::sent, "tx", "transmit", "The share of the time for which this host paused the switch",
     "Congestion notifications sent per second"},
    {&PortRates::received, "rx", "receive", "The share of the time for which the switch paused this host",
     "Congestion notifications received per second"},
}};

/// What a table has room for in 80 columns.
struct ShownColumns {
  bool packets = true;
  bool roce = false;
};

/// Signs of congestion take the place of packets, unless a port counts no bytes.
ShownColumns shown_columns_for(const TrafficReading& sample) {
  const auto knows_stalls = [](const TrafficPort& port) { return port.bytes_per_wait.has_value(); };
  const auto is_roce = [](const TrafficPort& port) { return port.is_roce(); };
  const auto lacks_bytes = [](const TrafficPort& port) {
    return port.totals[Flow::tx_packets] && !port.totals[Flow::tx_bytes];
  };
  const bool roce = std::any_of(sample.ports.begin(), sample.ports.end(), is_roce);
  const bool shows_congestion = roce || std::ranges::any_of(sample.ports, knows_stalls);
  return {!shows_congestion || std::any_of(sample.ports.begin(), sample.ports.end(), lacks_bytes), roce};
}

FieldTable<RatesRow> backpressure_fields(bool in_table) {
  const In summary = in_table ? In::table : In::request;
  FieldTable<RatesRow> fields{
      {{"paused", Cell::number, summary,
        "The share of the time paused: tx if this host is the slow side, rx if the network is"},
       [](RatesRow row) { return paused_text(*row); },
       [](RatesRow row) { return paused_tone(*row); }},
      {{"cnps", Cell::count, summary, "Congestion notifications per second, both ways", "CNP/s"},
       [](RatesRow row) { return row->cnps_per_second(); }}};
  for (const BackpressureSide& side : backpressure_sides) {
    fields.push_back({{fmt::format("{}_paused_share", side.column), Cell::percent, In::csv_end | In::json,
                       std::string(side.paused)},
                      [part = side.part](RatesRow row) { return (row->*part).paused; }});
    fields.push_back({{fmt::format("{}_cnps_per_second", side.column), Cell::count, In::csv_end | In::json,
                       std::string(side.cnps)},
                      [part = side.part](RatesRow row) { return (row->*part).cnps_per_second; }});
  }
  return fields;
}

FieldTable<RatesRow> flow_fields(TrafficScope scope, ShownColumns shown) {
  const bool local = scope == TrafficScope::local;
  FieldTable<RatesRow> fields;
  for (const FlowNames& names : flow_names) {
    const Flow flow = names.flow;
    if (local && flow == Flow::tx_wait) continue;
    const bool in_table = flow == Flow::tx_wait || (local && shown.packets && flow > Flow::rx_bytes);
    fields.push_back(
        flow_field(flow,
                   {fmt::format("{}_per_second", names.column), Cell::count,
                    (in_table ? In::columns : In::csv) | In::json, fmt::format("{} per second", names.what),
                    std::string(in_table ? names.heading : "")},
                   [flow](RatesRow row) { return row->per_second[flow]; }));
    fields.push_back(flow_field(flow,
                                {std::string(names.column), Cell::number, In::request | In::json,
                                 fmt::format("{} in the interval", names.what)},
                                [flow](RatesRow row) { return row->amounts[flow]; }));
  }
  fields.push_back(
      {{"seconds", Cell::decimal, In::csv | In::json, "The time between the two reads of this port"},
       [](RatesRow row) { return row->seconds; }});
  if (local) return fields;
  fields.push_back(flow_field(
      Flow::tx_wait,
      {"stalled_share", Cell::percent, In::table_if_known | In::csv_end | In::json,
       "The share of the time spent waiting to send, on chips whose tick length is known", "STALL%"},
      [](RatesRow row) { return row->stalled; },
      [](RatesRow row) { return row->stalled >= noticeable_stall ? Tone::warning : Tone::plain; }));
  fields.push_back({.spec = {"packets", Cell::count, shown.packets ? In::table : In::request,
                             "Packets per second, both ways", "PKT/s"},
                    .value =
                        [](RatesRow row) {
                          const auto& rates = row->per_second;
                          return rates[Flow::tx_packets] && rates[Flow::rx_packets]
                                     ? Value(*rates[Flow::tx_packets] + *rates[Flow::rx_packets])
                                     : Value();
                        },
                    .is_lower_bound =
                        [](RatesRow row) {
                          return row->is_lower_bound[Flow::tx_packets] ||
                                 row->is_lower_bound[Flow::rx_packets];
                        }});
  return fields;
}

FieldTable<RatesRow> traffic_fields(TrafficScope scope, RateUnit unit, WallTime time,
                                    ShownColumns shown = {}) {
  const FieldTable<RatesRow> errors{
      {.spec = {"errors", Cell::count, In::columns | In::json,
                "How far the counters that signal a fault rose in the interval",
                std::string(new_errors_heading)},
       .value = [](RatesRow row) { return row->errors; },
       .tone = [](RatesRow row) { return row->risen_faults.empty() ? Tone::plain : Tone::critical; },
       .is_lower_bound = [](RatesRow row) { return row->errors_are_lower_bound; }},
      {.spec = {.name = "new_errors", .uses = In::json},
       .json =
           [](JsonWriter& json, RatesRow row) {
             json.object([&] {
               for (const auto& [name, rise] : row->risen_faults) json.member(name, rise);
             });
           }},
      words_field<RatesRow>(
          {"lower_bounds", Cell::text, In::csv_end | In::json, "The amounts whose true value may be higher"},
          [](RatesRow row) { return lower_bounds_of(*row); }),
  };
  return identity_fields(scope, time) + byte_rate_fields(unit) + flow_fields(scope, shown) + errors +
         (scope == TrafficScope::local ? backpressure_fields(shown.roce) : FieldTable<RatesRow>());
}

void write_rates_metrics(MetricWriter& metrics, const TrafficRates& rates, TrafficScope scope) {
  const FieldTable<TrafficPlace> fields = place_fields(scope);
  std::vector<Labels> labels;
  labels.reserve(rates.rows.size());
  for (const PortRates& row : rates.rows) labels.push_back(labels_of(fields, row.place));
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
  write_gauges("transmit_stalled_ratio", "The share of the time that was spent waiting to send.",
               [](const PortRates& row) { return row.stalled; });
  for (const BackpressureSide& side : backpressure_sides) {
    write_gauges(fmt::format("{}_paused_ratio", side.metric), fmt::format("{}.", side.paused),
                 [&](const PortRates& row) { return (row.*side.part).paused; });
    write_gauges(fmt::format("{}_cnps_per_second", side.metric), fmt::format("{}.", side.cnps),
                 [&](const PortRates& row) { return (row.*side.part).cnps_per_second; });
  }
  write_gauges("new_errors", "How far the fault counters rose in the last interval.",
               [](const PortRates& row) { return row.errors; });
  metrics.family(fmt::format("{}_lower_bound", traffic_metric_prefix(scope)), MetricType::gauge,
                 "1 for each amount of the last interval whose true value may be higher.");
  for (size_t i = 0; i < labels.size(); ++i) {
    for (const std::string& name : lower_bounds_of(rates.rows[i]))
      metrics.sample(labels[i].with("amount", name), 1);
  }
}

FieldTable<const TrafficSummary::Row*> columns_of_summary(RateUnit unit, bool in_packets) {
  using Row = const TrafficSummary::Row*;
  FieldTable<Row> columns{{{"port", Cell::address}, [](Row row) { return row->place.address(); }}};
  const Cell cell = in_packets ? Cell::count : Cell::decimal;
  const RateUnit scale = in_packets ? RateUnit{"", 1} : unit;
  for (const auto& [side, flow] : {std::pair("TX", in_packets ? Flow::tx_packets : Flow::tx_bytes),
                                   std::pair("RX", in_packets ? Flow::rx_packets : Flow::rx_bytes)}) {
    const auto is_lower_bound = [id = flow](Row row) { return row->is_lower_bound[id]; };
    columns.push_back({{fmt::format("{} mean", side), cell},
                       [scale, id = flow](Row row) { return scale.of(row->mean[id]); },
                       {},
                       {},
                       is_lower_bound});
    columns.push_back({{fmt::format("{} peak", side), cell},
                       [scale, id = flow](Row row) { return scale.of(row->peak[id]); },
                       {},
                       {},
                       is_lower_bound});
  }
  columns.push_back({{.name = "errors", .cell = Cell::count, .heading = std::string(new_errors_heading)},
                     [](Row row) { return row->errors; },
                     {},
                     {},
                     [](Row row) { return row->errors_are_lower_bound; }});
  return columns;
}

}  // namespace

std::string_view traffic_metric_prefix(TrafficScope scope) {
  return scope == TrafficScope::local ? "rdma_traffic" : "ibfabric_traffic";
}

std::vector<ColumnSpec> traffic_columns(TrafficScope scope, RateUnit unit) {
  return column_specs(traffic_fields(scope, unit, {}));
}

Value paused_text(const PortRates& row) {
  const auto share = row.paused();
  if (!share) return {};
  const std::string percent = fmt::format("{:.0f}%", *share * 100);
  return percent == "0%" ? percent : percent + (row.sent.paused == share ? " tx" : " rx");
}

Tone paused_tone(const PortRates& row) {
  return row.paused() >= heavy_pause_share ? Tone::warning : Tone::plain;
}

void keep_top(std::vector<PortRates>& rows, size_t count, TrafficScope scope, RateUnit unit,
              std::string_view sort) {
  keep_busiest(rows, sort.empty() ? count : rows.size());
  if (sort.empty()) return;
  auto order = order_rows(make_table(traffic_fields(scope, unit, {}), pointers_to(rows)), sort);
  order.resize(std::min(count, order.size()));
  std::vector<PortRates> kept;
  kept.reserve(order.size());
  for (const size_t index : order) kept.push_back(std::move(rows[index]));
  rows = std::move(kept);
}

Report traffic_report(const TrafficRates& rates, const TrafficReading& sample, WallTime time,
                      TrafficScope scope, RateUnit unit) {
  Report report{.problems = sample.problems, .notes = sample.notes, .host = sample.host, .time = time};
  report.table = [=, &rates, shown = shown_columns_for(sample)] {
    return make_table(traffic_fields(scope, unit, time, shown), pointers_to(rates.rows));
  };
  report.json = [=, &rates](JsonWriter& json) {
    json.member("seconds", rates.seconds);
    write_objects(json.key("ports"), traffic_fields(scope, unit, time), pointers_to(rates.rows));
  };
  report.metrics = [&rates, scope](MetricWriter& metrics) { write_rates_metrics(metrics, rates, scope); };
  if (std::any_of(rates.rows.begin(), rates.rows.end(),
                  [](const PortRates& row) { return !lower_bounds_of(row).empty(); }))
    report.notes.emplace_back(
        "+ marks a lower bound: a counter is stuck at its largest value, was cleared or was not read");
  return report;
}

Report traffic_summary_report(std::vector<const TrafficSummary::Row*> rows, Seconds span, RateUnit unit) {
  return {.prose = [rows = std::move(rows), span, unit](Page& page) {
    // Ports that count no bytes get a table of their own, in packets.
    for (const bool in_packets : {false, true}) {
      auto some = rows;
      std::erase_if(some, [&](const auto* row) {
        return in_packets != (!row->mean[Flow::tx_bytes] && row->mean[Flow::tx_packets]);
      });
      if (some.empty()) continue;
      page.end_line();
      page.paragraph(fmt::format("Mean and peak over {}, in {}:", human_duration(span),
                                 in_packets ? "packets/s" : unit.label));
      TableWriter().write(page, make_table(columns_of_summary(unit, in_packets), some), {});
    }
  }};
}

}  // namespace rdmakit
