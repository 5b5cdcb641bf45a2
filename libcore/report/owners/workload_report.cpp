#include "report/owners/workload_report.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/findings.hpp"

namespace rdmakit {
namespace {

std::vector<std::string> usable_labels(const CheckedWorkload& checked) {
  std::vector<std::string> labels;
  labels.reserve(checked.usable_ports.size());
  for (const Place& port : checked.usable_ports) labels.push_back(port.text());
  return labels;
}

std::string workload_scope(const CheckedWorkload& checked) {
  const Workload& workload = *checked.workload;
  const WorkloadProcess& process = workload.process;
  const std::string who = process.pid ? fmt::format("{} by its process {} ({})", workload.owner, *process.pid,
                                                    process.command.value_or("?"))
                                      : "this process";
  const std::string ports = !workload.sees_devices ? ""
                            : checked.usable_ports.empty()
                                ? " No port is usable."
                                : fmt::format(" Usable ports: {}.", join(usable_labels(checked), ", "));
  return fmt::format(
      "Checked {}.{}{}", who, ports,
      workload.has_hidden_cgroups ? " Limits above its own cgroup cannot be seen from inside." : "");
}

FieldTable<CheckedWorkload> workload_fields() {
  using Row = const CheckedWorkload&;
  return {
      {{.name = "owner", .uses = In::json | In::labels}, [](Row row) { return row.workload->owner; }},
      {{.name = "pid", .uses = In::json}, [](Row row) { return row.workload->process.pid; }},
      {{.name = "command", .uses = In::json},
       [](Row row) { return row.workload->process.pid ? row.workload->process.command : std::nullopt; }},
      {{.name = "sees_all_cgroups", .uses = In::json},
       [](Row row) { return !row.workload->has_hidden_cgroups; }},
      {.spec = {.name = "usable_ports", .uses = In::json},
       .json =
           [](JsonWriter& json, Row row) {
             row.workload->sees_devices ? json.values(usable_labels(row)) : json.value({});
           }},
  };
}

}  // namespace

Report workload_report(const WorkloadVerdict& verdict, bool verbose) {
  const std::vector<CheckedWorkload>& workloads = verdict.workloads;
  std::vector<std::string> scopes;
  scopes.reserve(workloads.size());
  for (const CheckedWorkload& checked : workloads) scopes.push_back(workload_scope(checked));
  Report report = findings_report(
      verdict.findings,
      {.scope = join(scopes, " "), .metric_prefix = workload_check_prefix, .verbose = verbose});
  report.json = [&workloads, findings = std::move(report.json)](JsonWriter& json) {
    write_objects(json.key("workloads"), workload_fields(), workloads);
    findings(json);
  };
  report.metrics = [&workloads, findings = std::move(report.metrics)](MetricWriter& metrics) {
    findings(metrics);
    metrics.family("rdma_owner_check_usable_ports", MetricType::gauge,
                   "The ports that the workload can use.");
    for (const CheckedWorkload& checked : workloads) {
      if (checked.workload->sees_devices)
        metrics.sample(labels_of(workload_fields(), checked), checked.usable_ports.size());
    }
  };
  return report;
}

}  // namespace rdmakit
