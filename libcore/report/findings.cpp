#include "report/findings.hpp"

#include <algorithm>
#include <set>

#include "base/hostlist.hpp"
#include "check/engine.hpp"
#include "report/findings_prose.hpp"

namespace rdmakit {
namespace {

void write_ends(JsonWriter& json, const Places& ends) {
  json.objects(ends, [&](const Place& end) { json.members(fields_of(end)); });
}

void write_measurement(JsonWriter& json, const Measurement& measurement) {
  // Its place is given by identity alone: "name" is what was measured.
  for (const auto& [name, value] : fields_of(measurement.at)) {
    if (name != "name" && name != "label") json.member(name, value);
  }
  json.members({{"name", measurement.name}, {"value", measurement.value}, {"limit", measurement.limit}});
}

FieldTable<const FindingRow*> finding_fields() {
  using Row = const FindingRow*;
  constexpr In everywhere = In::json | In::labels;
  return {
      {{"severity", Cell::text, In::columns | everywhere, "critical, warning or info"},
       [](Row f) { return to_string(f->finding->severity); },
       [](Row f) { return tone_of(f->finding->severity); }},
      {{"kind", Cell::text, In::columns | everywhere, "What sort of fault it is"},
       [](Row f) { return to_string(f->finding->rule->kind); }},
      {{"rule", Cell::text, In::csv_end | everywhere, "The rule that fired; explain describes it"},
       [](Row f) { return f->finding->rule->name; }},
      {{"where", Cell::address, In::columns, "The cable, node or port"}, [](Row f) { return f->where; }},
      {.spec = {.name = "ends", .uses = In::json},
       .json = [](JsonWriter& json, Row f) { write_ends(json, f->finding->ends); }},
      {.spec = {.name = "measurements", .uses = In::json},
       .json =
           [](JsonWriter& json, Row f) {
             auto all = f->finding->all_measurements();
             for (const Measurement& remark : f->finding->remarks.measurements) all.push_back(&remark);
             json.objects(all, [&](const Measurement* each) { write_measurement(json, *each); });
           }},
      {.spec = {.name = "members", .uses = In::json},
       .json =
           [](JsonWriter& json, Row f) {
             json.objects(f->finding->all_members(),
                          [&](const Places* ends) { write_ends(json.key("ends"), *ends); });
           }},
      {.spec = {"hosts", Cell::elastic, In::csv_end | In::json, "The hosts that it touches"},
       .value = [](Row f) { return fold_hostlist(f->hosts); },
       .json = [](JsonWriter& json, Row f) { json.values(f->hosts); }},
      {{"acknowledged", Cell::elastic, In::csv_end | In::json, "The reason from --acknowledged"},
       [](Row f) { return f->finding->acknowledged; }},
      {{"evidence", Cell::elastic, In::columns | In::json, "What was seen"},
       [](Row f) { return f->evidence; }},
      {{"advice", Cell::elastic, In::csv | In::json, "What to do"}, [](Row f) { return f->advice; }},
  };
}

void write_finding_metrics(MetricWriter& metrics, const FindingRows& findings, const std::string& prefix) {
  metrics.family(prefix + "_finding", MetricType::gauge,
                 "1 for each finding; the labels say what and where.");
  const auto fields = finding_fields();
  const std::vector<size_t> leaders = leaders_of(findings);
  std::set<std::string> written;  // The textfile collector drops a series that appears twice.
  for (size_t index = 0; index < findings.size(); ++index) {
    const FindingRow& finding = findings[index];
    Labels labels = labels_of(fields, &finding);
    for (size_t i = 0; i < std::min<size_t>(finding->ends.size(), 2); ++i) {
      for (const auto& [name, value] : fields_of(finding->ends[i]))
        labels.add(i == 0 ? name : "peer_" + name, value);
    }
    if (!written.insert(labels.text()).second) continue;
    // An alert rule that leaves these out fires once for each place.
    if (leaders[index] != index) labels.add("secondary", true);
    metrics.sample(labels, 1);
  }
  metrics.family(prefix + "_findings", MetricType::gauge, "Findings of each severity.");
  for (const Severity severity : {Severity::critical, Severity::warning, Severity::info}) {
    metrics.sample({{"severity", to_string(severity)}},
                   static_cast<uint64_t>(std::ranges::count(
                       findings, severity, [](const FindingRow& row) { return row->severity; })));
  }
}

}  // namespace

std::vector<ColumnSpec> finding_columns() {
  return column_specs(finding_fields());
}

Report findings_report(const Findings& ranked, const FindingsContext& context) {
  const auto rows = std::make_shared<const FindingRows>(
      rows_of(ranked, context.verbose ? Repeat::remarks : Repeat::nothing, context.host));
  Report report;
  report.is_verdict = true;
  report.failed_check = needs_attention(ranked);
  report.table = [rows, more = context.more_fields] {
    return make_table(finding_fields() + more, pointers_to(*rows));
  };
  report.prose = [rows, context](Page& page) {
    write_findings_prose(page, *rows, context.scope, context.verbose);
  };
  report.json = [&ranked, context](JsonWriter& json) {
    const FindingRows whole = rows_of(ranked, Repeat::remarks, context.host);
    json.members(context.summary);
    write_objects(json.key("findings"), finding_fields() + context.more_fields, pointers_to(whole));
  };
  report.metrics = [rows, prefix = context.metric_prefix](MetricWriter& metrics) {
    write_finding_metrics(metrics, *rows, prefix);
  };
  return report;
}

}  // namespace rdmakit
