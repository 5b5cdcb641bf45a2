#include "cli/child_run.hpp"
#include "cli/host_options.hpp"
#include "cli/tool.hpp"
#include "rdmans/survey.hpp"
#include "report/owners/owners_report.hpp"
#include "report/owners/processes_report.hpp"
#include "source/host/netlink_counters.hpp"

namespace rdmakit::rdmans {
namespace {

using Depth = SurveyPlan::Depth;

struct Settings {
  std::string sysroot;
  std::string target;
  Seconds timeout = default_device_timeout;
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

int run(int argc, const char* const* argv) {
  Settings settings;
  const Options common{device_timeout_option(settings.timeout), sysroot_option(settings.sysroot)};
  const Option target = argument(
      "TARGET", "A container's name or id prefix, pod:[NAMESPACE/]NAME, job:ID, netns:NAME, pid:N or host",
      settings.target);
  const Tool tool{
      "rdmans",
      "Who is using RDMA on this host, by container, pod and job",
      {{"list", "Every owner that has RDMA resources or devices of its own", common, owner_list_prefix,
        owner_list_columns, [&](Output& output) { list(settings, output); }},
       {"show", "One owner's devices, netdevs, port counters and cgroup limits", Options{target} + common,
        owner_detail_prefix, owner_list_columns, [&](Output& output) { show(settings, output); }},
       {"ps", "Each process's QPs, CQs and MRs on each device", common, "rdma_process", process_columns,
        [&](Output& output) { ps(settings, output); }}}};
  return run_tool(tool, argc, argv);
}

}  // namespace
}  // namespace rdmakit::rdmans

int main(int argc, char** argv) {
  return rdmakit::run_in_child([&] { return rdmakit::rdmans::run(argc, argv); });
}
