#include "report/fabric/recable_report.hpp"

#include <algorithm>
#include <set>

#include "analysis/plan/planned_cabling.hpp"
#include "base/text.hpp"
#include "report/fabric/common.hpp"

namespace rdmakit {
namespace {

std::vector<Repair> repairs_for(const Findings& findings) {
  std::vector<Repair> repairs;
  std::set<std::pair<std::string, std::string>> told;  // The cables of a swap share one repair.
  for (const Finding& finding : findings) {
    auto repair = finding.severity > Severity::info && finding.rule->repair != nullptr
                      ? finding.rule->repair(finding)
                      : std::nullopt;
    if (repair && told.emplace(repair->box, repair->text).second) repairs.push_back(std::move(*repair));
  }
  std::ranges::stable_sort(repairs, [](const Repair& a, const Repair& b) {
    return a.box != b.box ? natural_less(a.box, b.box) : natural_less(a.panel_name, b.panel_name);
  });
  return repairs;
}

FieldTable<Repair> repair_fields() {
  using Row = const Repair&;
  constexpr In more = In::csv | In::json;
  return {
      {{"switch", Cell::elastic, In::columns | In::json, "The switch that the cable ends at"},
       [](Row job) { return text_or_absent(job.box); }},
      {{"port", Cell::number, more, "That port's number"}, [](Row job) { return job.port.port(); }},
      {{"label", Cell::text, more, "Its name on the front panel"},
       [](Row job) { return text_or_absent(job.port.label()); }},
      {{"action", Cell::text, more, "move, swap, unplug, connect, power or identify"},
       [](Row job) { return job.action; }},
      {{"job", Cell::trailing, In::columns | In::json, "What to do"}, [](Row job) { return job.text; }},
  };
}

void write_jobs_prose(Page& page, const std::vector<Repair>& jobs, size_t bad_rows) {
  constexpr size_t job_indent = 6;
  if (bad_rows > 0)
    page.paragraph(fmt::format("{} of the plan could not be used. This is about the other rows.",
                               counted(bad_rows, "row")),
                   0, Tone::warning);
  for (size_t index = 0; index < jobs.size(); ++index) {
    const Repair& job = jobs[index];
    if (index == 0 || job.box != jobs[index - 1].box)
      page.write(job.box.empty() ? "Hosts" : job.box, Tone::strong).end_line();
    page.write("  [ ] ").paragraph(job.text, job_indent);
  }
  if (!jobs.empty()) page.end_line();
  page.paragraph(jobs.empty() ? "No cable needs work."
                              : counted(jobs.size(), "job") + ". Run this again when they are done.");
}

}  // namespace

std::vector<ColumnSpec> recable_columns() {
  return column_specs(repair_fields());
}

Report recable_report(const FabricVerdict& verdict) {
  const std::vector<Repair> jobs = repairs_for(verdict.findings);
  Report report;
  describe_check(report, verdict.evidence());
  uint64_t known = 0;
  for (const Finding& finding : verdict.findings) {
    const bool is_about_whole_plan = finding.rule->kind == FindingKind::miscabled && finding.ends.empty();
    if (is_about_whole_plan) report.notes.push_back(finding.sentences().evidence);
    if (finding.acknowledged) ++known;
  }
  if (known > 0)
    report.notes.push_back(fmt::format("Left out as acknowledged: {}.", counted(known, "finding")));
  report.is_verdict = true;
  report.failed_check = !jobs.empty();
  report.table = [jobs] { return make_table(repair_fields(), jobs); };
  const auto& plan = verdict.evidence().plan;
  report.prose = [jobs, bad_rows = plan ? plan->problems.size() : 0](Page& page) {
    write_jobs_prose(page, jobs, bad_rows);
  };
  report.json = [jobs](JsonWriter& json) { write_objects(json.key("jobs"), repair_fields(), jobs); };
  report.metrics = [count = jobs.size()](MetricWriter& metrics) {
    metrics.gauge("ibfabric_recable_jobs", "Jobs that are left until the cabling is as expected.", count);
  };
  return report;
}

}  // namespace rdmakit
