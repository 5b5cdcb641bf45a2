#include "cli/child_run.hpp"
#include "cli/host_options.hpp"
#include "cli/tool.hpp"
#include "rdmans/check.hpp"
#include "rdmans/survey.hpp"
#include "report/findings.hpp"
#include "report/owners/owners_report.hpp"
#include "report/owners/processes_report.hpp"
#include "report/owners/workload_report.hpp"
#include "source/host/netlink_counters.hpp"

namespace rdmakit::rdmans {
namespace {

using Depth = SurveyPlan::Depth;

/// What every command is told. Only show and check take a target.
struct Settings {
  std::string sysroot;
  std::string target;
  Seconds timeout = default_device_timeout;
};

struct CheckSettings {
  PortSelection selection;
  WorkloadExpectations expected;
};

void list(const Settings& settings, Output& output) {
  const Depth depth = output.options().metrics() ? Depth::exclusive_counters : Depth::devices;
  const Ownership ownership = survey(Sysroot(settings.sysroot), {depth, std::nullopt, settings.timeout});
  output.publish(owner_list_report(ownership));
}

void show(const Settings& settings, Output& output) {
  const Ownership ownership =
      survey(Sysroot(settings.sysroot), {Depth::everything, settings.target, settings.timeout});
  Report report = owner_detail_report(ownership, output.options().table.verbose);
  explain_netlink_counters(ownership.host.devices, report.notes, report.problems);
  output.publish(report);
}

void ps(const Settings& settings, Output& output) {
  const Ownership ownership =
      survey(Sysroot(settings.sysroot), {Depth::processes, std::nullopt, settings.timeout});
  output.publish(processes_report(ownership));
}

Command check_command(const Settings& settings, Option target, const Options& common) {
  const auto own = std::make_shared<CheckSettings>();
  constexpr uint64_t most_mebibytes = uint64_t{1} << 32;
  target.required = false;
  target.help += " (default: this process)";
  const Options options{
      target,
      integer_option("--expect-ports", "N", "Fail unless it can use this many ports", own->expected.ports),
      integer_option(
          "--expect-memlock", "MIB",
          fmt::format("Fail if it may lock less memory than this (default: {})", default_memlock_mebibytes),
          own->expected.memlock_mebibytes, 0, most_mebibytes),
      list_option("--exclude", "GLOB", "Leave these devices or ports unchecked", own->selection.exclude)};
  return {"check",
          "Whether a workload can use RDMA; exits 1 and gives the fix if not",
          options + common,
          workload_check_prefix,
          finding_columns,
          [&settings, own](Output& output) {
            check(Sysroot(settings.sysroot),
                  settings.target.empty() ? std::nullopt : std::optional(settings.target),
                  {own->selection, settings.timeout}, own->expected, output);
          }};
}

int run(int argc, const char* const* argv) {
  const std::vector<Example> examples{
      {"list", "Who uses this host's adapters", "rdmans"},
      {"show", "One pod's devices, counters and limits", "rdmans show pod:ml/trainer-0"},
      {"ps", "Who has queue pairs in the error state", "rdmans ps | grep err="},
      {"check", "Why a pod cannot use RDMA", "rdmans check pod:ml/trainer-0"},
      {"check", "Let a job check itself as its first step", "rdmans check --expect-ports 8"},
  };
  Settings settings;
  std::optional<Seconds> every;
  const Options common{device_timeout_option(settings.timeout), sysroot_option(settings.sysroot)};
  const Option target = argument(
      "TARGET", "A container's name or id prefix, pod:[NAMESPACE/]NAME, job:ID, netns:NAME, pid:N or host",
      settings.target);
  const Tool tool{
      "rdmans",
      "Who is using RDMA on this host, by container, pod and job",
      {{"list", "Every owner that has RDMA resources or devices of its own",
        Options{every_option(every)} + common, owner_list_prefix, owner_list_columns,
        [&](Output& output) { list(settings, output); }},
       {"show", "One owner's devices, netdevs, port counters and cgroup limits", Options{target} + common,
        owner_detail_prefix, owner_list_columns, [&](Output& output) { show(settings, output); }},
       {"ps", "Each process's QPs, CQs and MRs on each device", common, "rdma_process", process_columns,
        [&](Output& output) { ps(settings, output); }},
       check_command(settings, target, common)},
      examples,
      [&](const std::function<int()>& command) { return run_in_child(command, every); }};
  return run_tool(tool, argc, argv);
}

}  // namespace
}  // namespace rdmakit::rdmans

int main(int argc, char** argv) {
  return rdmakit::rdmans::run(argc, argv);
}
