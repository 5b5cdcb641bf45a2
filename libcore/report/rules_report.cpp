#include "report/rules_report.hpp"

#include "base/text.hpp"

namespace rdmakit {
namespace {

struct Ending {
  std::string_view name;
  std::string sentence;
};

Ending ending_of(const Rule& rule) {
  const auto minutes = [](Seconds time) { return time / std::chrono::minutes(1); };
  switch (rule.closing) {
    case Closing::when_right:
      return {"right", "At the first reading that finds it right."};
    case Closing::after_repair:
      return {"repair",
              fmt::format("After a repair and {:.0f} TB of clean traffic, or after {:.0f} hours of clean "
                          "traffic without one.",
                          FaultLimits::bytes_to_prove / 1e12,
                          minutes(FaultLimits::clean_time_without_repair) / 60)};
    case Closing::after_a_while:
      return {"time",
              fmt::format("{:.0f} minutes after it was last seen.", minutes(FaultLimits::time_to_notice))};
    default:
      return {"run", "With the run that found it, since it opens no fault."};
  }
}

std::string_view draining_of(const Rule& rule) {
  return rule.drains == always ? "always" : rule.drains == never ? "never" : "sometimes";
}

FieldTable<const Rule*> rule_fields() {
  using Row = const Rule*;
  return {
      {{"rule", Cell::text, In::columns | In::json | In::labels, "The rule's name"},
       [](Row rule) { return rule->name; }},
      {{"kind", Cell::text, In::columns | In::json | In::labels, "The kind of its findings"},
       [](Row rule) { return to_string(rule->kind); }},
      {{"fires", Cell::elastic, In::columns | In::json, "What makes it fire"},
       [](Row rule) { return rule->fires; }},
      {{"matters", Cell::elastic, In::csv | In::json, "Why that matters"},
       [](Row rule) { return rule->matters; }},
      {{"advice", Cell::elastic, In::csv | In::json, "What to do"}, [](Row rule) { return rule->advice; }},
      {{"ends", Cell::text, In::csv | In::json, "What ends its fault: right, repair, time or run"},
       [](Row rule) { return ending_of(*rule).name; }},
      {{"drains", Cell::text, In::csv | In::json,
        "Whether a warning takes a host out of service: always, sometimes or never"},
       [](Row rule) { return draining_of(*rule); }},
      {{"method", Cell::elastic, In::csv_end | In::json, "How it decides, where that takes more to say"},
       [](Row rule) { return text_or_absent(rule->method); }},
  };
}

void write_rule(Page& page, const Rule& rule) {
  constexpr size_t indent = 11;
  page.write(rule.name, Tone::strong).write(fmt::format(" ({})", to_string(rule.kind))).end_line();
  page.pad_to(2).write("Fires").paragraph(rule.fires, indent);
  if (!rule.method.empty()) page.pad_to(2).write("How");
  for (const std::string_view paragraph : split(rule.method, '\n')) page.paragraph(paragraph, indent);
  page.pad_to(2).write("Matters").paragraph(rule.matters, indent);
  page.pad_to(2).write("Try").paragraph(rule.advice, indent);
  page.pad_to(2).write("Ends").paragraph(ending_of(rule).sentence, indent);
  const std::string_view drains = draining_of(rule);
  page.pad_to(2).write("Drains").paragraph(
      fmt::format("{}{}.", to_upper(drains.substr(0, 1)), drains.substr(1)), indent);
}

}  // namespace

Rules rules_matching(const Rules& table, const std::string& glob) {
  std::string pattern = to_lower(glob);
  std::replace(pattern.begin(), pattern.end(), '-', '_');
  Rules found;
  std::copy_if(table.begin(), table.end(), std::back_inserter(found), [&](const Rule* rule) {
    return glob_matches(pattern, std::string(rule->name)) || pattern == to_string(rule->kind);
  });
  return found;
}

std::vector<ColumnSpec> rule_columns() {
  return column_specs(rule_fields());
}

Report rules_report(const Rules& rules, const std::string& metric_prefix) {
  Report report;
  report.table = [rules] { return make_table(rule_fields(), rules); };
  report.prose = [rules](Page& page) {
    for (const Rule* rule : rules) {
      if (rule != rules.front()) page.end_line();
      write_rule(page, *rule);
    }
  };
  report.json = [rules](JsonWriter& json) { write_objects(json.key("rules"), rule_fields(), rules); };
  report.metrics = [rules, metric_prefix](MetricWriter& metrics) {
    metrics.family(metric_prefix + "_rule_info", MetricType::gauge, "1 for each rule.");
    for (const Rule* rule : rules) metrics.sample(labels_of(rule_fields(), rule), 1);
  };
  return report;
}

}  // namespace rdmakit
