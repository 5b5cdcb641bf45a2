#include "source/owners/workloads.hpp"

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "model/fabric/partitions.hpp"
#include "source/host/host_reader.hpp"
#include "source/host/nccl_settings.hpp"
#include "source/owners/cgroup_text.hpp"
#include "source/owners/cgroup_use.hpp"
#include "source/owners/device_nodes.hpp"
#include "source/owners/namespace_entry.hpp"
#include "source/owners/process_rights.hpp"
#include "source/owners/processes.hpp"
#include "source/owners/verbs_libraries.hpp"

namespace rdmakit {
namespace {

/// Each read is a command to the firmware, and a subnet manager fills the table from its start.
void note_limited_partition(const Sysroot& view, const HostPort& port, Workload& workload) {
  constexpr unsigned most_searched = 32;
  const Directory table = view.open(port_path(port) + "/pkeys");
  const auto is_full = [&](unsigned index) {
    const auto key = parse_unsigned(table.value(std::to_string(index)).value_or(""));
    return key ? std::optional(*key > full_member_bit) : std::nullopt;
  };
  if (is_full(workload.process.nccl.pkey_index) != false) return;
  LimitedPartition& limited =
      workload.limited_partitions.emplace_back(LimitedPartition{port.device, port.number});
  for (unsigned index = 0; index < most_searched && !limited.full_index; ++index) {
    if (is_full(index) == true) limited.full_index = index;
  }
}

/// A home directory may be on a file server that does not answer.
void read_workload_files(const Sysroot& sysroot, const WorkloadPlan& plan, Workload& workload,
                         Problems& problems) {
  const auto pid = workload.process.pid;
  const auto read = [sysroot, pid, variables = workload.process.variables] {
    const Directory root = pid ? open_process(sysroot, pid).open("root") : sysroot.open("");
    // An image without a shell holds only this check, and is not the workload's.
    const bool is_its_image = pid || root.has("bin/sh");
    return std::pair(
        read_nccl_settings(variables, root),
        is_its_image ? find_verbs_libraries(root, variable_in(variables, "LD_LIBRARY_PATH")) : std::nullopt);
  };
  const WatchedJob job = [&workload, read](Watch& watch) {
    auto [settings, libraries] = watch.blocking("its files", read);
    workload.process.nccl = std::move(settings);
    workload.libraries = std::move(libraries);
  };
  if (run_watched({job}, plan.timeout)[0])
    problems.push_back({fmt::format("reading nccl.conf and the libraries of {} timed out", workload.owner)});
}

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
  for (const HostPort* port : all_ports(host)) {
    if (port->is_infiniband() && port->active() && port->role == PortRole::data)
      note_limited_partition(view, *port, workload);
  }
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
  read_workload_files(sysroot, plan, workload, problems);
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
