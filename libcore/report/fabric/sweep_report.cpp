#include "report/fabric/sweep_report.hpp"

#include <set>

#include "base/text.hpp"
#include "report/fabric/common.hpp"
#include "store/fabric/fields.hpp"

namespace rdmakit {
namespace {

Value error_digest(const PortSample& sample, const Thresholds& thresholds) {
  std::vector<std::string> errors;
  for (const PortSample::Entry& entry : sample.entries()) {
    const CounterInfo& info = describe(entry.key).info;
    const Threshold& threshold = thresholds[entry.key];
    if (!entry.known) {
      errors.push_back(fmt::format("{}=invalid", info.name));
    } else if ((is_error(info.symptom) || threshold.count) && entry.value > threshold.count.value_or(0)) {
      errors.push_back(fmt::format("{}={}{}", info.name, entry.value, entry.saturated ? "+" : ""));
    }
  }
  if (!errors.empty()) return join(errors, " ");
  return sample[PortCounter::link_downed] || sample[PortCounter::symbol_errors] ? Value("none") : Value();
}

FieldTable<SweepRow> sweep_fields(const Thresholds& thresholds) {
  const Field<SweepRow> errors{
      {"errors", Cell::trailing, In::table,
       "The error counters that are above their threshold, by name; + marks a saturated one"},
      [thresholds](const SweepRow& row) { return error_digest(*row.sample, thresholds); },
      [thresholds](const SweepRow& row) {
        return error_digest(*row.sample, thresholds) == "none" ? Tone::faint : Tone::warning;
      }};
  const auto belonging =
      fields_of_part<SweepRow>(belonging_fields(), [](const SweepRow& row) { return row.port; });
  return sweep_link_fields() + sweep_byte_fields() + sweep_counter_fields() + belonging +
         FieldTable<SweepRow>{errors};
}

void write_problem_metrics(MetricWriter& metrics, const Sweep& sweep) {
  metrics.family("ibfabric_problem", MetricType::gauge,
                 "1 for each node or port that could not be read in full.");
  std::set<std::string> written;
  for (const Gap& gap : sweep.gaps) {
    const Labels labels{
        {"kind", to_string(gap.kind)}, {"guid", guid_text(gap.guid)}, {"port", gap.port}, {"name", gap.name}};
    if (!gap.elsewhere && written.insert(labels.text()).second) metrics.sample(labels, 1);
  }
}

void write_manager_metrics(MetricWriter& metrics, const Sweep& sweep) {
  metrics.family("ibfabric_subnet_manager_info", MetricType::gauge,
                 "1 for each subnet manager, with its state.");
  for (const SubnetManager& manager : sweep.managers.value_or(SubnetManagers())) {
    metrics.sample({{"guid", guid_text(manager.guid)},
                    {"port", manager.port},
                    {"name", manager.name},
                    {"state", manager.state ? to_string(*manager.state) : "silent"},
                    {"subnet", text_or_absent(manager.subnet)}},
                   1);
  }
}

void write_sweep_metrics(MetricWriter& metrics, const Sweep& sweep) {
  const std::vector<SweepRow> rows = sweep_rows(sweep);
  std::vector<Labels> keys;
  keys.reserve(rows.size());
  for (const SweepRow& row : rows) keys.push_back(port_key_labels(row.port));
  const auto write_family = [&](std::string_view name, MetricType type, std::string_view help,
                                const auto& value_of) {
    metrics.family(name, type, help);
    for (size_t i = 0; i < rows.size(); ++i) metrics.sample(keys[i], value_of(rows[i]));
  };
  const auto write_marks = [&](std::string_view name, std::string_view help, bool PortSample::Entry::*mark) {
    metrics.family(name, MetricType::gauge, help);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const PortSample::Entry& entry : rows[i].sample->entries()) {
        if (entry.*mark) metrics.sample(keys[i].with("counter", describe(entry.key).info.name), 1);
      }
    }
  };

  metrics.family("ibfabric_port_info", MetricType::gauge,
                 "Names a port and its far end. Join it on guid and port.");
  const FieldTable<SweepRow> fields = sweep_link_fields();
  for (const SweepRow& row : rows)
    metrics.sample(labels_of(fields, row).add("subnet", text_or_absent(row.port->subnet)), 1);
  write_family("ibfabric_port_state", MetricType::gauge, "1 down, 2 init, 3 armed, 4 active.",
               [](const SweepRow& row) {
                 return row.port->state != PortState::unknown ? Value(static_cast<unsigned>(row.port->state))
                                                              : Value();
               });
  write_family("ibfabric_port_lanes", MetricType::gauge, "Lanes in use.",
               [](const SweepRow& row) { return row.port->rate ? Value(row.port->rate->width) : Value(); });
  write_family("ibfabric_port_rate_bytes_per_second", MetricType::gauge,
               "The link's nominal rate in each direction.",
               [](const SweepRow& row) { return bytes_per_second_value(row.port->rate); });
  for (const PortCounterInfo& counter : port_counters()) {
    write_family(fmt::format("ibfabric_port_{}_total", counter.metric), MetricType::counter,
                 counter.info.meaning,
                 [&](const SweepRow& row) { return in_base_units(*row.sample, counter.id); });
  }
  write_marks("ibfabric_port_saturated", "1 for each counter that has stuck at its largest value.",
              &PortSample::Entry::saturated);
  write_marks("ibfabric_port_invalid", "1 for each counter whose value cannot be true.",
              &PortSample::Entry::invalid);
  write_manager_metrics(metrics, sweep);
  write_problem_metrics(metrics, sweep);
}

}  // namespace

std::vector<ColumnSpec> sweep_columns() {
  return column_specs(sweep_fields({}));
}

Report sweep_report(const Sweep& sweep, const Thresholds& thresholds) {
  Report report;
  describe_source(report, sweep);
  report.table = [&sweep, thresholds] { return make_table(sweep_fields(thresholds), sweep_rows(sweep)); };
  report.metrics = [&sweep](MetricWriter& metrics) { write_sweep_metrics(metrics, sweep); };
  return report;
}

}  // namespace rdmakit
