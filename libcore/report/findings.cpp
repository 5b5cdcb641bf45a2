#include "report/findings.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr std::array severities{Severity::critical, Severity::warning, Severity::info};

Tone tone_of(Severity severity) {
  return severity == Severity::critical  ? Tone::critical
         : severity == Severity::warning ? Tone::warning
                                         : Tone::faint;
}

uint64_t count_of(const std::vector<Finding>& findings, Severity severity) {
  return static_cast<uint64_t>(std::count_if(findings.begin(), findings.end(),
                                             [&](const Finding& f) { return f.severity == severity; }));
}

std::string place_of(const Finding& finding) {
  std::vector<std::string> labels;
  labels.reserve(finding.ends.size());
  for (const FindingEnd& end : finding.ends) labels.push_back(end.label);
  return join(labels, labels.size() == 2 ? " <-> " : ", ");
}

FieldTable<const Finding*> columns_of_findings() {
  using Row = const Finding*;
  return {
      {{"severity", Cell::text, In::columns, "critical, warning or info"},
       [](Row f) { return to_string(f->severity); },
       [](Row f) { return tone_of(f->severity); }},
      {{"kind", Cell::text, In::columns, "What sort of fault it is"},
       [](Row f) { return to_string(f->kind); }},
      {{"where", Cell::elastic, In::columns, "The cable, node or port"}, [](Row f) { return place_of(*f); }},
      {{"evidence", Cell::elastic, In::columns, "What was seen"}, [](Row f) { return f->evidence; }},
      {{"advice", Cell::elastic, In::csv, "What to do"}, [](Row f) { return f->advice; }},
  };
}

void write_finding_prose(Page& page, const std::vector<Finding>& findings, const std::string& scope) {
  constexpr size_t indent = 10;
  for (const Finding& finding : findings) {
    page.write(to_upper(to_string(finding.severity)), tone_of(finding.severity)).pad_to(indent);
    const std::string place = place_of(finding);
    page.paragraph(fmt::format("{}{}{}", to_string(finding.kind), place.empty() ? "" : ": ", place), indent,
                   Tone::strong);
    page.paragraph(finding.evidence, indent);
    page.pad_to(indent).write("-> ", Tone::good).paragraph(finding.advice, indent + 3);
    page.end_line();
  }
  std::vector<std::string> counts;
  for (const Severity severity : severities) {
    if (const auto count = count_of(findings, severity); count > 0) {
      counts.push_back(severity == Severity::warning ? counted(count, "warning")
                                                     : fmt::format("{} {}", count, to_string(severity)));
    }
  }
  page.paragraph(fmt::format("{}. {}", counts.empty() ? "No findings" : join(counts, ", "), scope));
}

void write_finding_metrics(MetricWriter& metrics, const std::vector<Finding>& findings,
                           const std::string& prefix) {
  metrics.family(prefix + "_finding", MetricType::gauge,
                 "1 for each finding; the labels say what and where.");
  std::set<std::string> written;  // The textfile collector drops a series that appears twice.
  for (const Finding& finding : findings) {
    Labels labels{{"kind", to_string(finding.kind)}, {"severity", to_string(finding.severity)}};
    for (size_t i = 0; i < std::min<size_t>(finding.ends.size(), 2); ++i) {
      for (const auto& [name, value] : finding.ends[i].fields)
        labels.add(i == 0 ? name : "peer_" + name, value);
    }
    if (written.insert(labels.text()).second) metrics.sample(labels, 1);
  }
  metrics.family(prefix + "_findings", MetricType::gauge, "Findings of each severity.");
  for (const Severity severity : severities) {
    metrics.sample({{"severity", to_string(severity)}}, count_of(findings, severity));
  }
}

}  // namespace

std::vector<ColumnSpec> finding_columns() {
  return column_specs(columns_of_findings());
}

Report findings_report(const std::vector<Finding>& findings, const FindingsContext& context) {
  Report report;
  report.is_verdict = true;
  report.failed_check = count_of(findings, Severity::info) < findings.size();
  report.table = [&findings] { return make_table(columns_of_findings(), pointers_to(findings)); };
  report.prose = [&findings, scope = context.scope](Page& page) {
    write_finding_prose(page, findings, scope);
  };
  report.json = [&findings, summary = context.summary](JsonWriter& json) {
    json.members(summary);
    json.key("findings").objects(findings, [&](const Finding& finding) {
      json.member("kind", to_string(finding.kind));
      json.member("severity", to_string(finding.severity));
      json.key("ends").objects(finding.ends, [&](const FindingEnd& end) { json.members(end.fields); });
      json.member("evidence", finding.evidence);
      json.member("advice", finding.advice);
    });
  };
  report.metrics = [&findings, prefix = context.metric_prefix](MetricWriter& metrics) {
    write_finding_metrics(metrics, findings, prefix);
  };
  return report;
}

}  // namespace rdmakit
