#include "source/owners/process_rights.hpp"

#include <linux/capability.h>

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "source/host/nccl_settings.hpp"
#include "source/owners/processes.hpp"

namespace rdmakit {
namespace {

constexpr size_t environment_limit = 16 * mebibyte;

std::vector<std::string_view> status_words(std::string_view status, std::string_view name, char separator) {
  return split(find_status_text(status, name), separator);
}

/// The command, in brackets, may hold anything.
uint64_t parse_start_ticks(std::string_view stat) {
  constexpr size_t start_time = 19;
  const auto fields = split(stat.substr(stat.rfind(')') + 1), ' ');
  return fields.size() > start_time ? parse_integer(fields[start_time]).value_or(0) : 0;
}

}  // namespace

std::optional<FileIdentity> parse_file_identity(std::string_view status) {
  // Each line has the real, effective, saved and file system id.
  const auto last_id = [&](std::string_view name) {
    const auto ids = status_words(status, name, '\t');
    return ids.empty() ? std::nullopt : parse_integer<unsigned>(ids.back());
  };
  const auto user = last_id("Uid");
  const auto group = last_id("Gid");
  if (!user || !group) return std::nullopt;
  FileIdentity identity{*user, *group};
  for (const std::string_view word : status_words(status, "Groups", ' ')) {
    if (const auto id = parse_integer<gid_t>(word)) identity.groups.push_back(*id);
  }
  return identity;
}

void parse_memlock_limits(std::string_view limits, WorkloadProcess& process) {
  constexpr std::string_view label = "Max locked memory";
  for (const std::string_view line : split(limits, '\n')) {
    if (!line.starts_with(label)) continue;
    const auto words = split(line.substr(label.size()), ' ');
    if (words.size() < 2) return;
    process.memlock_bytes = parse_integer(words[0]);
    process.hard_memlock_bytes = parse_integer(words[1]);
  }
}

Directory open_process(const Sysroot& sysroot, std::optional<Pid> pid) {
  return sysroot.open(pid ? fmt::format("proc/{}", *pid) : "proc/self");
}

bool is_capable(const Directory& process, unsigned capability) {
  const auto effective = parse_hex(find_status_text(process.read_all("status", mebibyte).text, "CapEff"));
  // The kernel gives its first user namespace this number on every host. If the link cannot be read, nothing
  // is held against the process.
  const FileText user_namespace = process.read_link("ns/user");
  return (effective.value_or(0) >> capability & 1) != 0 &&
         (!user_namespace || user_namespace.text == "user:[4026531837]");
}

std::optional<WorkloadProcess> read_workload_process(const Sysroot& sysroot, std::optional<Pid> pid,
                                                     Problems& problems) {
  const Directory directory = open_process(sysroot, pid);
  const FileText status = directory.read_all("status", mebibyte);
  const auto pinned_kibibytes = status_words(status.text, "VmPin", ' ');
  // Only a process that has memory of its own has that line.
  if (!status || (sysroot.live() && pinned_kibibytes.empty())) return std::nullopt;
  const auto read = [&](const std::string& name, size_t limit) {
    FileText file = directory.read_all(name, limit);
    if (!file && file.error != ESRCH) {
      const std::string path = sysroot.locate(directory.path_of(name));
      problems.push_back({fmt::format("cannot read {}: {}", path,
                                      file.error == EACCES ? "that needs root" : errno_text(file.error)),
                          {{"file", path}}});
    }
    return std::move(file.text);
  };
  WorkloadProcess process{pid, directory.value("comm"), parse_start_ticks(directory.read("stat").text)};
  process.variables = pid ? variables_of_interest(read("environ", environment_limit)) : own_variables();
  process.nccl = parse_nccl_settings(process.variables);
  parse_memlock_limits(read("limits", mebibyte), process);
  if (!pinned_kibibytes.empty()) process.pinned_bytes = parse_integer(pinned_kibibytes[0]).value_or(0) * 1024;
  process.may_lock_any = is_capable(directory, CAP_IPC_LOCK);
  return process;
}

}  // namespace rdmakit
