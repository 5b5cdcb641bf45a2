#include "report/findings.hpp"

#include <algorithm>
#include <set>

#include "base/hostlist.hpp"
#include "report/findings_prose.hpp"

namespace rdmakit {
namespace {

void write_ends(JsonWriter& json, const std::vector<WordedEnd>& ends) {
  json.objects(ends, [&](const WordedEnd& end) { json.members(end.fields); });
}

void write_measurement(JsonWriter& json, const Measurement<WordedEnd>& measurement) {
  // Its place is given by identity alone: "name" is what was measured.
  for (const auto& [name, value] : measurement.at.fields) {
    if (name != "name" && name != "label") json.member(name, value);
  }
  json.members({{"name", measurement.name}, {"value", measurement.value}, {"limit", measurement.limit}});
}

FieldTable<const WordedFinding*> finding_fields() {
  using Row = const WordedFinding*;
  constexpr In everywhere = In::json | In::labels;
  return {
      {{"severity", Cell::text, In::columns | everywhere, "critical, warning or info"},
       [](Row f) { return to_string(f->severity); },
       [](Row f) { return tone_of(f->severity); }},
      {{"kind", Cell::text, In::columns | everywhere, "What sort of fault it is"},
       [](Row f) { return to_string(f->rule->kind); }},
      {{"rule", Cell::text, In::csv_end | everywhere, "The rule that fired; explain describes it"},
       [](Row f) { return f->rule->name; }},
      {{"where", Cell::address, In::columns, "The cable, node or port"},
       [](Row f) { return place_text(f->ends); }},
      {.spec = {.name = "ends", .uses = In::json},
       .json = [](JsonWriter& json, Row f) { write_ends(json, f->ends); }},
      {.spec = {.name = "measurements", .uses = In::json},
       .json =
           [](JsonWriter& json, Row f) {
             json.objects(f->measurements, [&](const auto& each) { write_measurement(json, each); });
           }},
      {.spec = {.name = "members", .uses = In::json},
       .json =
           [](JsonWriter& json, Row f) {
             json.objects(f->members, [&](const auto& ends) { write_ends(json.key("ends"), ends); });
           }},
      {.spec = {"hosts", Cell::elastic, In::csv_end | In::json, "The hosts that it touches"},
       .value = [](Row f) { return fold_hostlist(f->hosts); },
       .json = [](JsonWriter& json, Row f) { json.values(f->hosts); }},
      {{"acknowledged", Cell::elastic, In::csv_end | In::json, "The reason from --acknowledged"},
       [](Row f) { return f->acknowledged; }},
      {{"evidence", Cell::elastic, In::columns | In::json, "What was seen"},
       [](Row f) { return f->evidence; }},
      {{"advice", Cell::elastic, In::csv | In::json, "What to do"}, [](Row f) { return f->advice; }},
  };
}

void write_finding_metrics(MetricWriter& metrics, const std::vector<WordedFinding>& findings,
                           const std::string& prefix) {
  metrics.family(prefix + "_finding", MetricType::gauge,
                 "1 for each finding; the labels say what and where.");
  const auto fields = finding_fields();
  const std::vector<size_t> leaders = leaders_of(findings);
  std::set<std::string> written;  // The textfile collector drops a series that appears twice.
  for (size_t index = 0; index < findings.size(); ++index) {
    const WordedFinding& finding = findings[index];
    Labels labels = labels_of(fields, &finding);
    for (size_t i = 0; i < std::min<size_t>(finding.ends.size(), 2); ++i) {
      for (const auto& [name, value] : finding.ends[i].fields)
        labels.add(i == 0 ? name : "peer_" + name, value);
    }
    if (!written.insert(labels.text()).second) continue;
    // An alert rule that leaves these out fires once for each place.
    if (leaders[index] != index) labels.add("secondary", true);
    metrics.sample(labels, 1);
  }
  metrics.family(prefix + "_findings", MetricType::gauge, "Findings of each severity.");
  for (const Severity severity : {Severity::critical, Severity::warning, Severity::info}) {
    metrics.sample({{"severity", to_string(severity)}}, count_of(findings, severity));
  }
}

}  // namespace

std::vector<ColumnSpec> finding_columns() {
  return column_specs(finding_fields());
}

Report findings_report(std::vector<WordedFinding> ranked, const FindingsContext& context) {
  const auto findings = std::make_shared<const std::vector<WordedFinding>>(std::move(ranked));
  Report report;
  report.is_verdict = true;
  report.failed_check = count_of(*findings, Severity::info) < findings->size();
  report.table = [findings, more = context.more_fields] {
    return make_table(finding_fields() + more, pointers_to(*findings));
  };
  report.prose = [findings, context](Page& page) {
    write_findings_prose(page, *findings, context.scope, context.verbose);
  };
  report.json = [findings, context](JsonWriter& json) {
    json.members(context.summary);
    write_objects(json.key("findings"), finding_fields() + context.more_fields, pointers_to(*findings));
  };
  report.metrics = [findings, prefix = context.metric_prefix](MetricWriter& metrics) {
    write_finding_metrics(metrics, *findings, prefix);
  };
  return report;
}

std::string troubled_hosts(const std::vector<WordedFinding>& findings) {
  std::vector<std::string> hosts;
  for (const WordedFinding& finding : findings) {
    if (finding.severity != Severity::info)
      hosts.insert(hosts.end(), finding.hosts.begin(), finding.hosts.end());
  }
  return fold_hostlist(std::move(hosts));
}

}  // namespace rdmakit
