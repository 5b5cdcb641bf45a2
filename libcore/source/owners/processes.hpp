#pragma once

#include <optional>
#include <vector>

#include "model/owners/owner.hpp"
#include "source/host/sysroot.hpp"

/// What procfs tells. A process that ends meanwhile is simply left out.
namespace rdmakit {

/// Throws Failure if there is no procfs to read on the live host.
Census take_census(const Sysroot& sysroot, Seconds timeout);

ThreadFate find_thread(const Sysroot& sysroot, Pid thread);
/// Every thread that an object of the views names.
ThreadFates find_threads(const Sysroot& sysroot, const std::vector<NamespaceView>& views);
ProcessDetails read_process_details(const Sysroot& sysroot, Pid pid);
/// The details of each process that has a holding.
std::map<Pid, ProcessDetails> read_holders(const Sysroot& sysroot, const std::vector<Holding>& holdings);

struct OpenDeviceScan {
  OpenDevices devices;
  /// No process of the host was out of sight.
  bool exhaustive = true;
};
/// Looks at every file descriptor of every process, so it is for when netlink cannot tell.
OpenDeviceScan scan_open_devices(const Sysroot& sysroot, const Census& census);

/// The number in "net:[4026531840]".
std::optional<NamespaceId> parse_namespace_link(std::string_view target);
/// What follows "NAME:" in /proc/PID/status.
std::string_view find_status_text(std::string_view status, std::string_view name);
/// The first number after "NAME:" in /proc/PID/status.
std::optional<unsigned> find_status_number(std::string_view status, std::string_view name);

}  // namespace rdmakit
