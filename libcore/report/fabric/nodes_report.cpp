#include "report/fabric/nodes_report.hpp"

#include "base/hostlist.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/links.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/physical.hpp"
#include "report/fabric/common.hpp"

namespace rdmakit {
namespace {

struct NodeRow {
  NodeRef node;
  const NodeReadings* readings = nullptr;
};

std::vector<NodeRow> node_rows(const Sweep& sweep) {
  std::vector<NodeRow> rows;
  for (const PortRef port : listed_ports(sweep)) {
    if (rows.empty() || rows.back().node != port.node())
      rows.push_back({port.node(), &readings_of(sweep, port.node())});
  }
  return rows;
}

Value fans_text(const NodeRow& row) {
  std::vector<std::string> speeds;
  for (const auto& [fan, rpm] : row.readings->fan_rpm) speeds.push_back(std::to_string(rpm));
  return text_or_absent(join(speeds, " "));
}

void write_fans(JsonWriter& json, const NodeRow& row) {
  if (row.readings->fan_rpm.empty()) return json.value({});
  json.objects(row.readings->fan_rpm, [&](const auto& fan) {
    json.members({{"fan", fan.first}, {"rpm", fan.second}});
  });
}

FieldTable<NodeRow> node_fields() {
  using Row = const NodeRow&;
  constexpr In everywhere = In::columns | In::json | In::labels;
  constexpr In more = In::csv | In::json;
  return fields_of_part<NodeRow>(FieldTable<NodeRef>{node_text_field()}, [](Row row) { return row.node; }) +
         FieldTable<NodeRow>{
             {{"guid", Cell::text, more | In::labels, "The node's GUID"},
              [](Row row) { return guid_text(row.node->guid); }},
             {{"name", Cell::elastic, more | In::labels, "The node's name"},
              [](Row row) { return row.node->name; }},
             {{"type", Cell::text, more | In::labels, "switch, ca or router"},
              [](Row row) {
                return row.node->type != NodeType::unknown ? Value(to_string(row.node->type)) : Value();
              }},
             {{"model", Cell::elastic, everywhere, "Its chip"}, [](Row row) { return model_of(*row.node); }},
             {{"firmware", Cell::text, everywhere, "The version that it runs"},
              [](Row row) {
                return row.readings->firmware ? Value(row.readings->firmware->text()) : Value();
              }},
             {{"psid", Cell::text, everywhere, "Its board; nodes that share one take the same firmware"},
              [](Row row) { return text_or_absent(row.readings->psid); }},
             {{"serial", Cell::text, more | In::labels, "Its serial number"},
              [](Row row) { return text_or_absent(row.readings->serial); }},
             {{"part_number", Cell::text, more | In::labels, "Its part number"},
              [](Row row) { return text_or_absent(row.readings->part_number); }},
             {{"uptime", Cell::number, In::table, "The time since it started, in words"},
              [](Row row) {
                return row.node->uptime_seconds ? Value(human_duration(Seconds(*row.node->uptime_seconds)))
                                                : Value();
              }},
             {{"uptime_seconds", Cell::number, more, "The time since it started"},
              [](Row row) { return row.node->uptime_seconds; }},
             {{"celsius", Cell::number, In::columns | In::json, "Its chip's temperature", "TEMP"},
              [](Row row) { return row.readings->celsius; }},
             {{"celsius_limit", Cell::number, more, "Where the chip warns of heat"},
              [](Row row) { return row.readings->highest_celsius; }},
             {.spec = {"fans", Cell::text, more, "The turns of each fan in a minute"},
              .value = fans_text,
              .json = write_fans},
         };
}

/// A line for each model and firmware, the commonest first. The nodes of the rarer ones are named.
void write_node_summary(Page& page, const Sweep& sweep) {
  std::optional<bool> last_type;
  for (const auto& [is_switch, model, firmware, names] : sort_nodes(sweep)) {
    const bool is_odd = std::exchange(last_type, is_switch) == is_switch;
    page.paragraph(fmt::format("{}: {}{}{}", counted(names.size(), is_switch ? "switch" : "adapter"), model,
                               firmware.empty() ? "" : ", firmware " + firmware,
                               is_odd ? " (" + short_hostlist(names) + ")" : ""),
                   0, is_odd ? Tone::warning : Tone::plain);
  }
  if (last_type) page.end_line();
}

void write_node_metrics(MetricWriter& metrics, const std::vector<NodeRow>& rows) {
  const auto key_of = [](const NodeRow& row) { return Labels{{"guid", guid_text(row.node->guid)}}; };
  metrics.family("ibfabric_node_info", MetricType::gauge, "Names a node, with its model and firmware.");
  const FieldTable<NodeRow> fields = node_fields();
  for (const NodeRow& row : rows) metrics.sample(labels_of(fields, row), 1);
  metrics.family("ibfabric_node_uptime_seconds", MetricType::gauge, "The time since the node started.");
  for (const NodeRow& row : rows) metrics.sample(key_of(row), row.node->uptime_seconds);
  metrics.family("ibfabric_node_temperature_celsius", MetricType::gauge,
                 "The temperature of the node's chip.");
  for (const NodeRow& row : rows) metrics.sample(key_of(row), row.readings->celsius);
  metrics.family("ibfabric_node_fan_rpm", MetricType::gauge, "The turns of each fan in a minute.");
  for (const NodeRow& row : rows) {
    for (const auto& [fan, rpm] : row.readings->fan_rpm) metrics.sample(key_of(row).with("fan", fan), rpm);
  }
}

}  // namespace

std::vector<NodeSort> sort_nodes(const Sweep& sweep) {
  std::map<std::tuple<bool, std::string, std::string>, std::vector<std::string>> alike;
  for (const auto& [node, readings] : node_rows(sweep)) {
    if (is_built_in(*node)) continue;
    const uint16_t device = node->device_id.value_or(0);
    const std::string unnamed = device != 0 ? fmt::format("device {:#x}", device) : "unknown model";
    const std::string model(model_of(*node).value_or(unnamed));
    alike[{node->is_switch(), model, readings->firmware ? readings->firmware->text() : ""}].push_back(
        host_of(*node).value_or(node_text_field().value(node).text()));
  }
  std::vector<NodeSort> sorts;
  sorts.reserve(alike.size());
  for (auto& [key, names] : alike)
    sorts.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), std::move(names)});
  std::ranges::stable_sort(sorts, std::greater(),
                           [](const NodeSort& sort) { return std::pair(sort.is_switch, sort.names.size()); });
  return sorts;
}

std::vector<ColumnSpec> nodes_columns() {
  return column_specs(node_fields());
}

Report nodes_report(const Sweep& sweep) {
  Report report;
  describe_source(report, sweep);
  const auto blank = std::ranges::count_if(node_rows(sweep), [](const NodeRow& row) {
    return *row.readings == NodeReadings() && !is_built_in(*row.node);
  });
  note_missing_readings(report, sweep, static_cast<size_t>(blank), "node");
  report.summary = [&sweep](Page& page) { write_node_summary(page, sweep); };
  report.table = [&sweep] { return make_table(node_fields(), node_rows(sweep)); };
  report.json = [&sweep](JsonWriter& json) {
    write_objects(json.key("nodes"), node_fields(), node_rows(sweep));
  };
  report.metrics = [&sweep](MetricWriter& metrics) { write_node_metrics(metrics, node_rows(sweep)); };
  return report;
}

}  // namespace rdmakit
