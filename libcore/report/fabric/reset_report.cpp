#include "report/fabric/reset_report.hpp"

#include "base/text.hpp"
#include "report/fabric/common.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {
namespace {

struct ClearedCounter {
  PortRef port;
  PortCounter counter;
  std::optional<uint64_t> value;
  std::string_view result;
};

FieldTable<ClearedCounter> cleared_fields() {
  using Row = const ClearedCounter&;
  constexpr In uses = In::columns | In::json;
  auto port = fields_of_part<ClearedCounter>(end_fields(), [](Row row) { return row.port; });
  for (auto& field : port) field.spec.uses = without(field.spec.uses, In::labels);
  return port +
         FieldTable<ClearedCounter>{
             {{"counter", Cell::text, uses | In::labels, "The counter's name"},
              [](Row row) { return describe(row.counter).info.name; }},
             {{"value", Cell::number, uses, "What it held just before"}, [](Row row) { return row.value; }},
             {{"result", Cell::text, uses | In::labels, "cleared, unconfirmed, or kept in a dry run"},
              [](Row row) { return row.result; },
              [](Row row) { return row.result == "unconfirmed" ? Tone::warning : Tone::plain; }},
         };
}

}  // namespace

std::vector<ColumnSpec> reset_columns() {
  return column_specs(cleared_fields());
}

Report reset_report(const Sweep& sweep, const ResetPlan& plan, const Selection& failed, bool dry_run) {
  std::vector<ClearedCounter> rows;
  for (const auto& [port, counters] : plan) {
    const std::string_view result = dry_run ? "kept" : failed.contains(port) ? "unconfirmed" : "cleared";
    for (const PortCounterInfo& counter : port_counters()) {
      if (counters.contains(counter.id))
        rows.push_back({port, counter.id, sweep.sample(port)[counter.id], result});
    }
  }
  const size_t ports_cleared = dry_run ? 0 : plan.size() - failed.size();
  Report report;
  describe_source(report, sweep);
  report.notes.push_back(dry_run ? fmt::format("dry run: would clear {} on {}",
                                               counted(rows.size(), "counter"), counted(plan.size(), "port"))
                                 : fmt::format("cleared counters on {}", counted(ports_cleared, "port")));
  report.table = [rows] { return make_table(cleared_fields(), rows); };
  report.json = [rows, dry_run](JsonWriter& json) {
    json.member("dry_run", dry_run);
    write_objects(json.key("cleared"), cleared_fields(), rows);
  };
  report.metrics = [rows, ports_cleared](MetricWriter& metrics) {
    metrics.family("ibfabric_reset_value", MetricType::gauge,
                   "What a counter held just before, in its native unit.");
    const auto fields = cleared_fields();
    for (const ClearedCounter& row : rows)
      metrics.sample(labels_of(fields, row, port_key_labels(row.port)), row.value);
    metrics.gauge("ibfabric_reset_ports", "Ports whose counters this run cleared.", ports_cleared);
  };
  return report;
}

}  // namespace rdmakit
