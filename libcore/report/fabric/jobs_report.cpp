#include "report/fabric/jobs_report.hpp"

#include <set>

#include "analysis/fabric/planned_cabling.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/port_names.hpp"
#include "report/fabric/common.hpp"
#include "report/fabric/wording.hpp"

namespace rdmakit {
namespace {

struct CablingJob {
  std::string box;
  PortRef port;  ///< None for a job on whole boxes.
  std::string_view action;
  std::string text;
};

class JobList {
 public:
  explicit JobList(const FabricCheck& check) : check_(check), names_(check) {}

  void add(const FabricFinding& finding);
  std::vector<CablingJob> sorted() &&;

 private:
  /// A job is listed under the switch that its cable ends at.
  void add_at(PortRef port, std::string_view action, std::string text) {
    if (!port.node()->is_switch() && port.peer()) port = port.peer();
    if (texts_.insert(text).second) jobs_.push_back({names_.box(port.node()), port, action, std::move(text)});
  }
  void add_missing_cable(const FabricFinding& finding, const FabricEnds& ends);

  const FabricCheck& check_;
  PanelNames names_;
  std::vector<CablingJob> jobs_;
  std::set<std::string> texts_;
};

void JobList::add_missing_cable(const FabricFinding& finding, const FabricEnds& ends) {
  if (ends.size() != 2) return;
  const std::string cable =
      fmt::format("onnect {} to {}", names_.port(ends[0].port), names_.port(ends[1].port));
  if (finding.is(FabricRule::cable_down))
    return add_at(ends[0].port, "connect", fmt::format("C{}, or reseat that cable.", cable));
  add_at(
      ends[0].port, "connect",
      fmt::format("Power on {}, or c{}.", host_of(*ends[1].node).value_or(names_.box(ends[1].node)), cable));
}

void JobList::add(const FabricFinding& finding) {
  using enum FabricRule;
  if (finding.severity == Severity::info) return;
  if (!finding.moves.empty()) {
    const std::string_view action = !finding.moves[0].to                        ? "unplug"
                                    : !names_.is_on_fabric(finding.moves[0].to) ? "identify"
                                    : finding.moves.size() == 2                 ? "swap"
                                                                                : "move";
    add_at(finding.moves[0].from, action, moves_text(finding.moves, names_));
  } else if (finding.sign == Sign::planned || finding.is(switch_down)) {
    std::string evidence = word_findings(check_, {finding}, Detail::brief)[0].evidence;
    const FabricEnd& first = finding.related[0];
    if (const auto chip = director_chip_of(*first.node); chip && finding.sign != Sign::planned)
      evidence = fmt::format("Blade {}, chip {}: {}", chip->blade, chip->chip, evidence);
    jobs_.push_back(
        {first.node->is_switch() ? names_.box(first.node) : "", {}, "power", evidence + " Check the power."});
  } else if (finding.is(cable_down) || finding.is(host_down)) {
    add_missing_cable(finding, finding.ends);
  } else if (finding.is(node_replaced)) {
    const PortRef port = finding.ends[0].port;
    const std::string now = names_.box(finding.related[0].node);
    const std::string due = names_.box(finding.related[1].node);
    const std::string text =
        port ? fmt::format(
                   "{} leads to {} instead of {}. If the cable is right, correct that node's name or {}.",
                   names_.port(port), now, due, names_.source_of(port))
             : fmt::format(
                   "The switch called {} is cabled as {} should be. Check its name before you move a cable.",
                   now, due);
    if (texts_.insert(text).second)
      jobs_.push_back({names_.box(finding.ends[0].node), finding.ends[0].port, "identify", text});
  }
}

std::vector<CablingJob> JobList::sorted() && {
  std::ranges::stable_sort(jobs_, [](const CablingJob& a, const CablingJob& b) {
    if (a.box != b.box) return natural_less(a.box, b.box);
    return a.port && b.port ? natural_less(panel_name(a.port), panel_name(b.port)) : !a.port && b.port;
  });
  return std::move(jobs_);
}

FieldTable<CablingJob> job_fields() {
  using Row = const CablingJob&;
  constexpr In more = In::csv | In::json;
  return {
      {{"switch", Cell::elastic, In::columns | In::json, "The switch that the cable ends at"},
       [](Row job) { return known_text(job.box); }},
      {{"port", Cell::number, more, "That port's number"},
       [](Row job) { return job.port ? Value(job.port->number) : Value(); }},
      {{"label", Cell::text, more, "Its name on the front panel"},
       [](Row job) { return job.port ? known_text(job.port->label) : Value(); }},
      {{"action", Cell::text, more, "move, swap, unplug, connect, power or identify"},
       [](Row job) { return job.action; }},
      {{"job", Cell::trailing, In::columns | In::json, "What to do"}, [](Row job) { return job.text; }},
  };
}

void write_jobs_prose(Page& page, const std::vector<CablingJob>& jobs, size_t bad_rows) {
  constexpr size_t job_indent = 6;
  if (bad_rows > 0)
    page.paragraph(fmt::format("{} of the plan could not be used. This is about the other rows.",
                               counted(bad_rows, "row")),
                   0, Tone::warning);
  for (size_t index = 0; index < jobs.size(); ++index) {
    const CablingJob& job = jobs[index];
    if (index == 0 || job.box != jobs[index - 1].box)
      page.write(job.box.empty() ? "Hosts" : job.box, Tone::strong).end_line();
    page.write("  [ ] ").paragraph(job.text, job_indent);
  }
  if (!jobs.empty()) page.end_line();
  page.paragraph(jobs.empty() ? "No cable needs work."
                              : counted(jobs.size(), "job") + ". Run this again when they are done.");
}

}  // namespace

std::vector<ColumnSpec> jobs_columns() {
  return column_specs(job_fields());
}

Report jobs_report(const FabricCheck& check, const FabricFindings& findings) {
  JobList list(check);
  for (const FabricFinding& finding : findings) list.add(finding);
  const std::vector<CablingJob> jobs = std::move(list).sorted();
  Report report;
  describe_check(report, check);
  for (const FabricFinding& finding : findings) {
    if (finding.is(FabricRule::outside_plan) || finding.is(FabricRule::known_by_place))
      report.notes.push_back(word_findings(check, {finding}, Detail::brief)[0].evidence);
  }
  const auto known = std::ranges::count_if(
      findings, [](const FabricFinding& finding) { return finding.acknowledged.has_value(); });
  if (known > 0)
    report.notes.push_back(
        fmt::format("Left out as acknowledged: {}.", counted(static_cast<uint64_t>(known), "finding")));
  report.is_verdict = true;
  report.failed_check = !jobs.empty();
  report.table = [jobs] { return make_table(job_fields(), jobs); };
  report.prose = [jobs, bad_rows = check.plan != nullptr ? check.plan->problems.size() : 0](Page& page) {
    write_jobs_prose(page, jobs, bad_rows);
  };
  report.json = [jobs](JsonWriter& json) { write_objects(json.key("jobs"), job_fields(), jobs); };
  report.metrics = [count = jobs.size()](MetricWriter& metrics) {
    metrics.gauge("ibfabric_recable_jobs", "Jobs that are left until the cabling is as expected.", count);
  };
  return report;
}

}  // namespace rdmakit
