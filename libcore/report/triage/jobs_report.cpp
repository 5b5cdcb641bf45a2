#include "report/triage/jobs_report.hpp"

#include <algorithm>
#include <map>

#include "analysis/triage/job_paths.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "report/finding_row.hpp"

namespace rdmakit {
namespace {

struct CrossingJob {
  const Job* job = nullptr;
  std::string_view crossing;
};

FieldTable<CrossingJob> crossing_job_fields() {
  using Row = const CrossingJob&;
  constexpr In everywhere = In::columns | In::json;
  const auto local = [](std::optional<WallTime> time) {
    return time ? Value(to_local_text(*time)) : Value();
  };
  return {
      {{"job", Cell::text, everywhere, "Its number"}, [](Row row) { return row.job->id; }},
      {{"user", Cell::elastic, everywhere, "Its owner"}, [](Row row) { return row.job->user; }},
      {{"state", Cell::text, everywhere, "As Slurm calls it"}, [](Row row) { return row.job->state; }},
      {{"start", Cell::text, In::csv | In::json, "When it began, in UTC"},
       [](Row row) { return time_value(row.job->start); }},
      {{"end", Cell::text, In::csv | In::json, "When it ended, in UTC"},
       [](Row row) { return time_value(row.job->end); }},
      {{"ended", Cell::text, In::table, "The same, as local time"},
       [local](Row row) { return local(row.job->end); }},
      {{"crossing", Cell::text, everywhere,
        "cable for a cable of its own hosts, or path for one between them"},
       [](Row row) { return row.crossing; }},
      {{"nodes", Cell::elastic, everywhere, "Its hosts"}, [](Row row) { return row.job->nodes; }},
  };
}

/// Empty if those hosts have no use for it.
std::string_view crossing_of(const FabricPast& fabric, const std::string& hostlist) {
  const FabricTrouble& trouble = fabric.troubles.at(0);
  std::set<std::string> hosts;
  for (const std::string& name : expand_hostlist(hostlist)) hosts.insert(to_lower(without_domain(name)));
  if (std::ranges::any_of(trouble.ends,
                          [&](const Place& end) { return hosts.contains(to_lower(end.host())); }))
    return "cable";
  return JobPaths(fabric, hosts).cross(trouble) ? "path" : "";
}

}  // namespace

std::vector<ColumnSpec> crossing_job_columns() {
  return column_specs(crossing_job_fields());
}

Report crossing_jobs_report(const FabricPast& fabric, const std::vector<Job>& jobs) {
  const FabricTrouble& trouble = fabric.troubles.at(0);
  std::map<std::string_view, std::string_view> by_nodes;
  std::vector<CrossingJob> rows;
  for (const Job& job : jobs) {
    if (!by_nodes.contains(job.nodes)) by_nodes[job.nodes] = crossing_of(fabric, job.nodes);
    if (!by_nodes[job.nodes].empty()) rows.push_back({&job, by_nodes[job.nodes]});
  }
  Report report;
  report.summary = [&trouble, crossed = rows.size(), all = jobs.size()](Page& page) {
    page.paragraph(fmt::format(
        "Fault {} at {} has been open from {}{}. Of {} in that time, {} could use it.",
        trouble.fault.value_or(0), trouble.ends.empty() ? "the fabric" : heading_of(trouble.ends),
        to_local_text(trouble.since), trouble.until ? " to " + to_local_text(*trouble.until) : " on",
        counted(all, "job"), with_commas(crossed)));
  };
  report.table = [rows] { return make_table(crossing_job_fields(), rows); };
  report.json = [rows, &trouble](JsonWriter& json) {
    json.members({{"fault", trouble.fault},
                  {"since", time_value(trouble.since)},
                  {"until", time_value(trouble.until)}});
    write_ends(json.key("ends"), trouble.ends);
    write_objects(json.key("jobs"), crossing_job_fields(), rows);
  };
  report.metrics = [count = rows.size()](MetricWriter& metrics) {
    metrics.gauge(fmt::format("{}_crossing", crossing_jobs_prefix),
                  "How many jobs could use the fault's place while it was open.", count);
  };
  return report;
}

}  // namespace rdmakit
