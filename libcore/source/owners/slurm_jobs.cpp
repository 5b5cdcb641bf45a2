#include "source/owners/slurm_jobs.hpp"

#include <map>

#include "base/text.hpp"

namespace rdmakit {
namespace {

std::optional<std::string> job_of_step_daemon(const Sysroot& sysroot, Pid pid) {
  return parse_step_daemon_title(
      sysroot.open(fmt::format("proc/{}", pid)).read_all("cmdline", mebibyte).text);
}

/// For a daemon that the census missed, because its step has only just begun.
std::optional<std::string> job_of_cgroup(const Sysroot& sysroot, const std::string& path) {
  if (path.find("/..") != std::string::npos) return std::nullopt;
  const Directory job = sysroot.open("sys/fs/cgroup" + path);
  for (const std::string& step : job.list()) {
    if (!step.starts_with("step_")) continue;
    const FileText members = job.read(step + "/slurm/cgroup.procs");
    for (const std::string_view line : split(members.text, '\n')) {
      const auto pid = parse_integer<Pid>(line);
      if (auto id = pid ? job_of_step_daemon(sysroot, *pid) : std::nullopt) return id;
    }
  }
  return std::nullopt;
}

}  // namespace

void find_job_ids(const Sysroot& sysroot, Census& census) {
  std::map<std::string, std::optional<std::string>> ids;  // By the job's cgroup.
  for (const CensusProcess& process : census.processes) {
    const Placement& placement = census.placements[process.placement];
    if (!placement.sluid) continue;
    auto& id = ids[placement.job_cgroup];
    if (!id && placement.is_step_daemon) id = job_of_step_daemon(sysroot, process.pid);
  }
  for (auto& [path, id] : ids) {
    if (!id) id = job_of_cgroup(sysroot, path);
  }
  for (Placement& placement : census.placements) {
    if (const auto found = ids.find(placement.job_cgroup); found != ids.end() && found->second)
      placement.job = found->second;
  }
}

std::optional<std::string> parse_step_daemon_title(std::string_view title) {
  constexpr std::string_view prefix = "slurmstepd: [";
  if (!title.starts_with(prefix)) return std::nullopt;
  title.remove_prefix(prefix.size());
  const std::string_view id = title.substr(0, title.find_first_of(".]"));
  return parse_integer(id) ? std::optional<std::string>(id) : std::nullopt;
}

}  // namespace rdmakit
