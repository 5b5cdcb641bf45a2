#include "source/owners/processes.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <unordered_map>

#include "base/text.hpp"
#include "source/owners/runtime_stores.hpp"
#include "source/owners/slurm_jobs.hpp"

namespace rdmakit {
namespace {

constexpr size_t proc_file_limit = mebibyte;

bool is_refusal(int error) {
  return error == EACCES || error == EPERM;
}

/// Fills in the processes, and returns each distinct text of their cgroup files in the order of their
/// placements. There are far fewer of those than processes.
std::vector<std::string> list_processes(const Directory& proc, Census& census) {
  std::unordered_map<std::string, size_t> positions;
  std::vector<std::string> texts;
  uint64_t refused = 0;
  for (const std::string& name : proc.list()) {
    const auto pid = parse_integer<Pid>(name);
    if (!pid) continue;
    const FileText cgroup = proc.read_all(name + "/cgroup", proc_file_limit);
    if (!cgroup) {
      refused += is_refusal(cgroup.error) ? 1U : 0U;
      continue;
    }
    const FileText link = proc.read_link(name + "/ns/net");
    refused += is_refusal(link.error) ? 1U : 0U;
    const auto [position, is_new] = positions.try_emplace(cgroup.text, texts.size());
    if (is_new) texts.push_back(cgroup.text);
    census.processes.push_back({*pid, position->second, parse_namespace_link(link.text)});
  }
  if (refused > 0) {
    census.partial = true;
    census.problems.push_back({fmt::format(
        "the network namespaces of {} need root to be seen, so devices and netdevs in them are not shown",
        counted(refused, "process"))});
  }
  return texts;
}

void place_processes(const Sysroot& sysroot, const std::vector<std::string>& texts, Seconds timeout,
                     Census& census) {
  SeenContainers seen;
  for (const std::string& text : texts) {
    const Placement& placement = census.placements.emplace_back(parse_placement(text, {}));
    if (placement.container) seen.ids.insert(*placement.container);
    if (placement.session_user) seen.users.insert(*placement.session_user);
  }
  RuntimeKnowledge knowledge = read_runtime_stores(sysroot, seen, timeout);
  for (size_t i = 0; i < texts.size() && !knowledge.other_containers.empty(); ++i) {
    census.placements[i] = parse_placement(texts[i], knowledge.other_containers);
  }
  census.containers = std::move(knowledge.records);
  census.problems.insert(census.problems.end(), knowledge.problems.begin(), knowledge.problems.end());
}

/// Ours, since that is whose sysfs and netlink we read. In another tree, that of its first host process.
NamespaceId find_home(const Sysroot& sysroot, const Directory& proc, const Census& census) {
  if (sysroot.live()) return parse_namespace_link(proc.read_link("self/ns/net").text).value_or(0);
  for (const CensusProcess& process : census.processes) {
    if (process.netns && !census.placements[process.placement].container) return *process.netns;
  }
  return 0;
}

void name_namespaces(const Sysroot& sysroot, Census& census) {
  const Directory named = sysroot.open("run/netns");
  for (const std::string& name : named.list()) {
    struct stat status {};
    // A link would lead out of a sysroot.
    if (::fstatat(named.fd(), name.c_str(), &status, sysroot.live() ? 0 : AT_SYMLINK_NOFOLLOW) != 0) continue;
    census.netns_names[status.st_ino].push_back(name);
  }
}

/// The kernel gives its first PID namespace this number on every host.
bool sees_every_process(const Directory& proc) {
  return proc.link_target("self/ns/pid") == "pid:[4026531836]";
}

/// From outside the host's namespaces, no device can be known to be one owner's alone.
void note_vantage_point(const Directory& proc, Census& census) {
  if (!sees_every_process(proc)) census.partial = true;
  const auto first = parse_namespace_link(proc.read_link("1/ns/net").text);
  if (!first || *first == census.home) return;
  census.partial = true;
  census.problems.push_back(
      {"this is not the host's network namespace, so the owner 'host' stands for this one; run it with "
       "'nsenter -t 1 -n'"});
}

}  // namespace

Census take_census(const Sysroot& sysroot, Seconds timeout) {
  const Directory proc = sysroot.open("proc");
  Census census;
  const std::vector<std::string> texts = list_processes(proc, census);
  if (sysroot.live() && census.processes.empty()) throw Failure("cannot see any process; is /proc mounted?");
  if (sysroot.live() && !proc.has("1")) {
    census.partial = true;
    census.problems.push_back({"/proc hides other users' processes; seeing them needs root"});
  }
  place_processes(sysroot, texts, timeout, census);
  find_job_ids(sysroot, census);
  census.home = find_home(sysroot, proc, census);
  if (sysroot.live()) note_vantage_point(proc, census);
  name_namespaces(sysroot, census);
  return census;
}

ThreadFate find_thread(const Sysroot& sysroot, Pid thread) {
  const FileText status = sysroot.open(fmt::format("proc/{}", thread)).read_all("status", proc_file_limit);
  if (const auto process = find_status_number(status.text, "Tgid")) return {process};
  // Signal 0 sends nothing, and tells a thread that hidepid hides from one that has ended.
  const bool plausible = sysroot.live() && static_cast<pid_t>(thread) > 0;
  return {.hidden = plausible && ::kill(static_cast<pid_t>(thread), 0) != 0 && errno == EPERM};
}

ProcessDetails read_process_details(const Sysroot& sysroot, Pid pid) {
  const Directory process = sysroot.open(fmt::format("proc/{}", pid));
  return {process.value("comm"), find_status_number(process.read_all("status", proc_file_limit).text, "Uid")};
}

OpenDeviceScan scan_open_devices(const Sysroot& sysroot, const Census& census) {
  std::map<std::string, std::string> devices;
  const Directory verbs = sysroot.open("sys/class/infiniband_verbs");
  for (const std::string& name : verbs.list()) {
    if (const auto device = verbs.value(name + "/ibdev")) devices["/dev/infiniband/" + name] = *device;
  }
  const Directory proc = sysroot.open("proc");
  OpenDeviceScan scan{.exhaustive = sysroot.live() && !census.partial && sees_every_process(proc)};
  if (devices.empty()) return scan;
  for (const CensusProcess& process : census.processes) {
    const Directory descriptors = proc.open(fmt::format("{}/fd", process.pid));
    if (is_refusal(descriptors.error())) scan.exhaustive = false;
    for (const std::string& number : descriptors.list()) {
      const auto device = devices.find(descriptors.read_link(number).text);
      if (device != devices.end()) ++scan.devices[device->second][process.pid];
    }
  }
  return scan;
}

std::optional<NamespaceId> parse_namespace_link(std::string_view target) {
  if (!target.starts_with("net:[") || !target.ends_with(']')) return std::nullopt;
  return parse_integer<NamespaceId>(target.substr(5, target.size() - 6));
}

std::string_view find_status_text(std::string_view status, std::string_view name) {
  for (const std::string_view line : split(status, '\n')) {
    if (line.starts_with(name) && line.substr(name.size()).starts_with(':'))
      return trim(line.substr(name.size() + 1));
  }
  return {};
}

std::optional<unsigned> find_status_number(std::string_view status, std::string_view name) {
  const std::string_view numbers = find_status_text(status, name);
  return parse_integer<unsigned>(numbers.substr(0, numbers.find_first_of(" \t")));
}

ThreadFates find_threads(const Sysroot& sysroot, const std::vector<NamespaceView>& views) {
  ThreadFates threads;
  for (const NamespaceView& view : views) {
    for (const auto& [device, objects] : view.objects) {
      for (const RdmaObject& object : objects) {
        if (object.thread && !threads.contains(*object.thread))
          threads[*object.thread] = find_thread(sysroot, *object.thread);
      }
    }
  }
  return threads;
}

std::map<Pid, ProcessDetails> read_holders(const Sysroot& sysroot, const std::vector<Holding>& holdings) {
  std::map<Pid, ProcessDetails> holders;
  for (const Holding& holding : holdings) {
    if (holding.pid && !holders.contains(*holding.pid))
      holders[*holding.pid] = read_process_details(sysroot, *holding.pid);
  }
  return holders;
}

}  // namespace rdmakit
