#include "report/findings.hpp"

#include <algorithm>

#include "base/hostlist.hpp"
#include "check/engine.hpp"
#include "format/list_fields.hpp"
#include "report/faults_report.hpp"
#include "report/finding_metrics.hpp"
#include "report/findings_prose.hpp"

namespace rdmakit {
namespace {

void write_measurement(JsonWriter& json, const Measurement& measurement) {
  // Its place is given by identity alone: "name" is what was measured.
  for (const auto& [name, value] : fields_of(measurement.at)) {
    if (name != "name" && name != "label") json.member(name, value);
  }
  json.members({{"name", measurement.name}, {"value", measurement.value}, {"limit", measurement.limit}});
}

FieldTable<const FindingRow*> finding_fields() {
  using Row = const FindingRow*;
  return {
      {{"severity", Cell::text, In::columns | In::json, "critical, warning or info"},
       [](Row f) { return to_string(f->finding->severity); },
       [](Row f) { return tone_of(f->finding->severity); }},
      {{"kind", Cell::text, In::columns | In::json, "What sort of fault it is"},
       [](Row f) { return to_string(f->finding->rule->kind); }},
      {{"rule", Cell::text, In::csv_end | In::json, "The rule that fired; explain describes it"},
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
      hostlist_field<Row>({"hosts", Cell::elastic, In::csv_end | In::json, "The hosts that it touches"},
                          [](Row f) { return f->hosts; }),
      {{"acknowledged", Cell::elastic, In::csv_end | In::json, "The reason from --acknowledged"},
       [](Row f) { return f->finding->acknowledged; }},
      {{"evidence", Cell::elastic, In::columns | In::json, "What was seen"},
       [](Row f) { return f->evidence; }},
      {{"advice", Cell::elastic, In::csv | In::json, "What to do"}, [](Row f) { return f->advice; }},
  };
}

bool has_news(const Finding& finding) {
  const bool is_own_news =
      finding.part != nullptr
          ? finding.fault->is_news && finding.part->status != FaultStatus::waiting
          : finding.severity > Severity::info && finding.rule->closing == Closing::not_kept;
  return is_own_news || std::ranges::any_of(finding.parts, [](const Finding& part) {
           return part.part != nullptr && has_news(part);
         });
}

void write_news(Page& page, FindingRows rows, const std::vector<const Fault*>& faults) {
  std::erase_if(rows, [](const FindingRow& row) { return !has_news(*row.finding); });
  write_finding_paragraphs(page, rows);
  std::vector<const Fault*> closed;
  std::ranges::copy_if(faults, std::back_inserter(closed),
                       [](const Fault* fault) { return fault->is_news && fault->closed_by; });
  write_fault_paragraphs(page, closed, false);
}

}  // namespace

In shown_if(bool is_known) {
  return is_known ? In::table | In::csv_end | In::json : In::request;
}

Field<const FindingRow*> since_field(bool is_known) {
  return {{"since", Cell::text, shown_if(is_known), "With a history or --state: when it began, in UTC"},
          [](const FindingRow* row) { return time_value(row->finding->since); }};
}

FieldTable<const FindingRow*> fault_reference_fields(bool is_known) {
  using Row = const FindingRow*;
  const In uses = is_known ? In::csv_end | In::json : In::request;
  return {
      {{"fault", Cell::number, uses, "With a history or --state: the id of its fault"},
       [](Row f) {
         return f->finding->fault != nullptr && f->finding->fault->is_real() ? Value(f->finding->fault->id)
                                                                             : Value();
       }},
      {{"status", Cell::text, uses, "Likewise: waiting, open, proving or closed"},
       [](Row f) {
         return f->finding->part != nullptr ? Value(to_string(f->finding->part->status)) : Value();
       }},
      {{"until", Cell::text, uses, "Likewise: when it ceased to be open, in UTC"},
       [](Row f) {
         const FaultPart* part = f->finding->part;
         return part != nullptr && part->status != FaultStatus::waiting ? time_value(part->ended) : Value();
       }},
  };
}

std::vector<ColumnSpec> finding_columns() {
  return column_specs(finding_fields());
}

std::vector<ColumnSpec> finding_columns_with(const FieldTable<const FindingRow*>& more_fields) {
  return column_specs(finding_fields() + more_fields);
}

std::function<void(Page&)> hostlist_prose(std::vector<std::string> hosts) {
  return [list = fold_hostlist(std::move(hosts))](Page& page) {
    if (!list.empty()) page.write(list).end_line();
  };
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
    if (context.prose) return context.prose(page, *rows);
    write_findings_prose(page, *rows, context.scope, context.verbose);
  };
  report.json = [&ranked, context](JsonWriter& json) {
    const FindingRows whole = rows_of(ranked, Repeat::remarks, context.host);
    json.members(context.summary);
    write_objects(json.key("findings"), finding_fields() + context.more_fields, pointers_to(whole));
  };
  report.metrics = [rows, context](MetricWriter& metrics) {
    write_finding_metrics(metrics, *rows, context.faults.value_or(std::vector<const Fault*>()),
                          context.metric_prefix);
  };
  if (context.faults)
    report.news = [rows, faults = *context.faults](Page& page) { write_news(page, *rows, faults); };
  return report;
}

}  // namespace rdmakit
