#include "report/host/status_report.hpp"

#include "base/text.hpp"

namespace rdmakit {
namespace {

FieldTable<const CompletionStatus*> status_fields() {
  using Row = const CompletionStatus*;
  return {
      {{"status", Cell::number, In::columns | In::json, "Its number"}, [](Row s) { return s->number; }},
      {{"name", Cell::text, In::columns | In::json | In::labels, "Its name in libibverbs"},
       [](Row s) { return s->name; }},
      {{"where", Cell::text, In::columns | In::json | In::labels, "Where to look: local, peer, path or none"},
       [](Row s) { return s->where; }},
      {{"meaning", Cell::elastic, In::columns | In::json, "What happened"}, [](Row s) { return s->meaning; }},
      {{"advice", Cell::elastic, In::csv | In::json, "What to try"}, [](Row s) { return s->advice; }},
  };
}

}  // namespace

Statuses statuses_matching(std::string_view query) {
  std::string pattern = to_upper(trim(query));
  // The kernel spells them so.
  if (pattern.starts_with("IB_WC_")) pattern.insert(2, "V");
  Statuses found;
  for (const CompletionStatus& status : completion_statuses()) {
    const std::string name(status.name);
    if (parse_unsigned(to_lower(pattern)) == status.number || glob_matches(pattern, name) ||
        name == "IBV_WC_" + pattern)
      found.push_back(&status);
  }
  return found;
}

std::vector<ColumnSpec> status_columns() {
  return column_specs(status_fields());
}

Report statuses_report(const Statuses& statuses) {
  Report report;
  report.table = [statuses] { return make_table(status_fields(), statuses); };
  report.prose = [statuses](Page& page) {
    constexpr size_t indent = 11;
    for (const CompletionStatus* status : statuses) {
      if (status != statuses.front()) page.end_line();
      page.write(status->name, Tone::strong)
          .write(fmt::format(" (completion status {})", status->number))
          .end_line();
      page.pad_to(2).write("Meaning").paragraph(status->meaning, indent);
      page.pad_to(2).write("Try").paragraph(status->advice, indent);
    }
  };
  report.json = [statuses](JsonWriter& json) {
    write_objects(json.key("statuses"), status_fields(), statuses);
  };
  report.metrics = [statuses](MetricWriter& metrics) {
    metrics.family("rdma_explain_status", MetricType::gauge, "The number of each completion status.");
    for (const CompletionStatus* status : statuses)
      metrics.sample(labels_of(status_fields(), status), status->number);
  };
  return report;
}

}  // namespace rdmakit
