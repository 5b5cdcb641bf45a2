#include "source/owners/workloads.hpp"

#include <algorithm>
#include <cerrno>

#include "source/host/host_reader.hpp"
#include "source/owners/cgroup_text.hpp"
#include "source/owners/cgroup_use.hpp"
#include "source/owners/device_nodes.hpp"
#include "source/owners/namespace_entry.hpp"
#include "source/owners/process_rights.hpp"
#include "source/owners/processes.hpp"

namespace rdmakit {
namespace {

/// NVIDIA's drivers hide the GIDs of other namespaces from the reading thread, so this runs in the
/// workload's.
void look_as_workload(const Sysroot& view, const Directory& root, const WorkloadPlan& plan,
                      Workload& workload, Problems& problems) {
  DeviceList list = list_devices(view, plan.selection);
  workload.nodes = find_device_nodes(view, root);
  const auto is_unlisted = [&](const auto& node) {
    return std::none_of(list.devices.begin(), list.devices.end(),
                        [&](const HostDevice& device) { return device.name == node.first; });
  };
  std::erase_if(workload.nodes, is_unlisted);
  // A host may have hundreds of VFs, of which a pod is given one.
  const auto rest = std::stable_partition(
      list.devices.begin(), list.devices.end(),
      [&](const HostDevice& device) { return workload.access_to(device.name) != NodeAccess::missing; });
  const std::vector<HostDevice> unread(rest, list.devices.end());
  list.devices.erase(rest, list.devices.end());
  HostSnapshot host =
      read_host(view, std::move(list), {.counters = nullptr, .gids = true, .timeout = plan.timeout});
  problems.insert(problems.end(), host.problems.begin(), host.problems.end());
  workload.devices = std::move(host.devices);
  workload.devices.insert(workload.devices.end(), unread.begin(), unread.end());
  for (std::string& name : view.open("sys/class/net").list()) workload.netdevs.insert(std::move(name));
  workload.sees_devices = true;
}

void read_workload_devices(const Sysroot& sysroot, const Census& census, const WorkloadPlan& plan,
                           Workload& workload, Problems& problems) {
  const auto pid = workload.process.pid;
  const Directory process = open_process(sysroot, pid);
  const Directory root = pid ? process.open("root") : sysroot.open("");
  const auto netns = parse_namespace_link(process.read_link("ns/net").text);
  const auto look = [&](NamespaceId, const Sysroot& view) {
    look_as_workload(view, root, plan, workload, problems);
  };
  if (!pid || (root && netns == census.home)) {
    look(0, sysroot);
  } else if (root && netns) {
    const NamespaceVisits visits = visit_namespaces(sysroot, census, {*netns}, look);
    problems.insert(problems.end(), visits.problems.begin(), visits.problems.end());
  }
  if (!workload.sees_devices) {
    problems.push_back({fmt::format("cannot see the devices of {}, so they are not checked{}", workload.owner,
                                    root.error() == EACCES ? "; that needs root" : "")});
  }
  if (sysroot.live()) try_device_nodes(pid, plan.timeout, workload.nodes, problems);
}

}  // namespace

Workload read_workload(const Sysroot& sysroot, const Census& census, std::string owner,
                       WorkloadProcess process, const WorkloadPlan& plan, Problems& problems) {
  Workload workload{.owner = std::move(owner),
                    .process = std::move(process),
                    .netns_exclusive = devices_are_exclusive(sysroot)};
  read_workload_devices(sysroot, census, plan, workload, problems);
  const FileText cgroups = open_process(sysroot, workload.process.pid).read_all("cgroup", mebibyte);
  if (const auto directory = find_cgroup_directory(cgroups.text, "rdma"))
    workload.limits = read_cgroup_limits(sysroot, *directory, problems);
  // The true root has no such file.
  const Directory top = sysroot.open("sys/fs/cgroup");
  workload.has_hidden_cgroups = top.has("rdma.max") || top.has("rdma/rdma.max");
  return workload;
}

}  // namespace rdmakit
