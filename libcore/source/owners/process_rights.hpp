#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "model/owners/workload.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// Who a process is to the file system.
struct FileIdentity {
  uid_t user = 0;
  gid_t group = 0;
  std::vector<gid_t> groups;
};

/// From /proc/PID/status.
std::optional<FileIdentity> parse_file_identity(std::string_view status);
/// From /proc/PID/limits: the soft and the hard limit.
void parse_memlock_limits(std::string_view limits, WorkloadProcess& process);

/// /proc/PID, or the caller's own.
Directory open_process(const Sysroot& sysroot, std::optional<Pid> pid);
/// Whether the process has the capability, and in the first user namespace.
bool is_capable(const Directory& process, unsigned capability);

/// Nothing if the process has ended, or is a kernel thread.
std::optional<WorkloadProcess> read_workload_process(const Sysroot& sysroot, std::optional<Pid> pid,
                                                     Problems& problems);

}  // namespace rdmakit
