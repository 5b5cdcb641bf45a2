#include "rdmans/check.hpp"

#include <algorithm>

#include "analysis/owners/owners.hpp"
#include "analysis/problems.hpp"
#include "base/text.hpp"
#include "rdmans/survey.hpp"
#include "report/owners/workload_report.hpp"
#include "source/owners/process_rights.hpp"
#include "source/owners/processes.hpp"

namespace rdmakit::rdmans {
namespace {

Workload read_caller(const Sysroot& sysroot, const WorkloadPlan& plan, Problems& problems) {
  if (!sysroot.live())
    throw UsageError("the caller is not in {}, so name a TARGET there", sysroot.locate(""));
  auto process = read_workload_process(sysroot, std::nullopt, problems);
  if (!process) throw Failure("cannot see this process; is /proc mounted?");
  return read_workload(sysroot, {}, "self", std::move(*process), plan, problems);
}

std::optional<WorkloadProcess> choose_process(const Sysroot& sysroot, const std::vector<Pid>& pids,
                                              Problems& problems) {
  Census own;
  std::vector<WorkloadProcess> processes;
  std::map<Pid, Problems> problems_of;
  for (const Pid pid : pids) {
    own.processes.push_back({pid});
    if (auto process = read_workload_process(sysroot, pid, problems_of[pid]))
      processes.push_back(std::move(*process));
  }
  for (const auto& [device, holders] : scan_open_devices(sysroot, own).devices) {
    for (WorkloadProcess& process : processes) {
      if (holders.contains(process.pid.value_or(0))) process.open_devices.insert(device);
    }
  }
  const WorkloadProcess* chosen = process_to_judge(processes);
  if (chosen == nullptr) return std::nullopt;
  const Problems& its_own = problems_of[chosen->pid.value_or(0)];
  problems.insert(problems.end(), its_own.begin(), its_own.end());
  return *chosen;
}

std::vector<Workload> read_target(const Sysroot& sysroot, const std::string& text, const WorkloadPlan& plan,
                                  Problems& problems) {
  const Target target = resolve_target(sysroot, text);
  const Census census = take_census(sysroot, plan.timeout);
  const std::vector<Owner> owners = group_into_owners(census);
  std::vector<Workload> workloads;
  for (const size_t index : find_target(target, owners, census)) {
    const Owner& owner = owners[index];
    auto process = choose_process(
        sysroot, target.kind == Target::Kind::pid ? std::vector{target.pid} : owner.pids, problems);
    if (process)
      workloads.push_back(read_workload(sysroot, census, owner.label(), std::move(*process), plan, problems));
  }
  if (workloads.empty())
    throw UsageError("{} has no running process, so there is nothing to check", excerpt(text));
  return workloads;
}

}  // namespace

void check(const Sysroot& sysroot, const std::optional<std::string>& target, const WorkloadPlan& plan,
           const WorkloadExpectations& expected, Output& output) {
  sysroot.require_sysfs();
  Problems problems;
  const std::vector<Workload> workloads = target ? read_target(sysroot, *target, plan, problems)
                                                 : std::vector{read_caller(sysroot, plan, problems)};
  const WorkloadVerdict verdict = check_workloads(workloads, expected, sysroot.any_host_name());
  Report report = workload_report(verdict, output.options().table.verbose);
  report.problems = without_repeats(problems);
  report.host = sysroot.host_name();
  report.time = sysroot.time();
  if (!sysroot.live())
    report.notes.emplace_back("under --sysroot, device nodes are looked for but not opened");
  output.publish(report);
}

}  // namespace rdmakit::rdmans
