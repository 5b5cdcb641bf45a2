#include "report/fabric/reset_report.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "report/fabric/common.hpp"

namespace rdmakit {
namespace {

struct ClearedCounter {
  const FabricPort* port;
  PortCounter counter;
  std::string_view result;
};

FieldTable<ClearedCounter> columns_of_reset() {
  using Row = const ClearedCounter&;
  auto columns =
      port_identity_columns<ClearedCounter>([](Row row) -> const FabricPort& { return *row.port; });
  std::erase_if(columns, [](const auto& column) { return column.spec.name.starts_with("peer"); });
  columns.insert(columns.end(),
                 {
                     {{"counter", Cell::text, In::columns, "The counter's name"},
                      [](Row row) { return describe(row.counter).info.name; }},
                     {{"value", Cell::number, In::columns, "What it held just before"},
                      [](Row row) { return row.port->counters[row.counter]; }},
                     {{"result", Cell::text, In::columns, "cleared, unconfirmed, or kept in a dry run"},
                      [](Row row) { return row.result; },
                      [](Row row) { return row.result == "unconfirmed" ? Tone::warning : Tone::plain; }},
                 });
  return columns;
}

}  // namespace

std::vector<ColumnSpec> reset_columns() {
  return column_specs(columns_of_reset());
}

Report reset_report(const Fabric& fabric, const ResetPlan& plan, const std::vector<const FabricPort*>& failed,
                    bool dry_run) {
  const std::unordered_set<const FabricPort*> unconfirmed(failed.begin(), failed.end());
  std::vector<ClearedCounter> rows;
  for (const auto& [port, counters] : plan) {
    const std::string_view result = dry_run ? "kept" : unconfirmed.contains(port) ? "unconfirmed" : "cleared";
    for (const PortCounterInfo& counter : port_counters()) {
      if (counters.contains(counter.id)) rows.push_back({port, counter.id, result});
    }
  }
  const size_t ports_cleared = dry_run ? 0 : plan.size() - failed.size();
  Report report;
  describe_source(report, fabric);
  report.notes.push_back(dry_run ? fmt::format("dry run: would clear {} on {}",
                                               counted(rows.size(), "counter"), counted(plan.size(), "port"))
                                 : fmt::format("cleared counters on {}", counted(ports_cleared, "port")));
  const Table table = make_table(columns_of_reset(), rows);
  report.table = [table] { return Table(table); };
  report.json = [table, dry_run](JsonWriter& json) {
    json.member("dry_run", dry_run);
    write_rows(json.key("cleared"), table);
  };
  report.metrics = [rows, ports_cleared](MetricWriter& metrics) {
    metrics.family("ibfabric_reset_value", MetricType::gauge,
                   "What a counter held just before, in its native unit.");
    for (const ClearedCounter& row : rows) {
      metrics.sample(port_key_labels(*row.port)
                         .add("counter", describe(row.counter).info.name)
                         .add("result", row.result),
                     row.port->counters[row.counter]);
    }
    metrics.gauge("ibfabric_reset_ports", "Ports whose counters this run cleared.", ports_cleared);
  };
  return report;
}

}  // namespace rdmakit
