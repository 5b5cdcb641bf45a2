#include "analysis/owners/workload_facts.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/host/nccl_choice.hpp"

namespace rdmakit {

const WorkloadProcess* process_to_judge(const std::vector<WorkloadProcess>& processes) {
  const auto rank = [](const WorkloadProcess& process) {
    return std::tuple(process.command != "slurmstepd", !process.open_devices.empty(), process.pinned_bytes,
                      process.nccl.in_use, process.start_ticks, process.pid);
  };
  const auto best =
      std::max_element(processes.begin(), processes.end(),
                       [&](const WorkloadProcess& a, const WorkloadProcess& b) { return rank(a) < rank(b); });
  return best != processes.end() ? &*best : nullptr;
}

bool has_any_node(const Workload& workload) {
  return std::any_of(workload.nodes.begin(), workload.nodes.end(),
                     [](const auto& node) { return node.second.access != NodeAccess::missing; });
}

WorkloadFacts::WorkloadFacts(const Workload& of, const WorkloadExpectations& expectations,
                             const std::string& host, bool others_have_nodes)
    : workload(of),
      nccl(of.process.nccl),
      expected(expectations),
      whole(host_place(host, of.owner)),
      lacks_nodes(of.sees_devices && !has_any_node(of)),
      may_be_sidecar(lacks_nodes && others_have_nodes && !nccl.in_use) {
  for (const HostDevice& device : workload.devices) {
    if (workload.sees_devices && workload.access_to(device.name) != NodeAccess::missing) survey(device);
  }
}

bool WorkloadFacts::has_obstacles() const {
  return !denied_devices.empty() || !full_limits.empty() ||
         !std::ranges::all_of(gids, &GidChoice::is_routable);
}

void WorkloadFacts::survey(const HostDevice& device) {
  const bool is_efa = device.driver == "efa";
  std::vector<const HostPort*> active;
  for (const HostPort& port : device.ports) {
    if (port.role != PortRole::data) continue;
    given.push_back(place(port));
    has_only_efa = has_only_efa && is_efa;
    if (!is_efa && !nccl_uses_port(nccl, port)) continue;
    nccl_uses_any = true;
    if (port.active()) active.push_back(&port);
    if (!port.active() && port.state_code) inactive.push_back(given.back());
  }
  if (active.empty()) return;
  const NodeAccess access = workload.access_to(device.name);
  const bool opens = access == NodeAccess::opens || access == NodeAccess::untried;
  if (!opens) denied_devices.push_back(device.name);
  if (!has_room_on(device.name) || !opens) return;
  open_to_it.push_back(&device);
  for (const HostPort* port : active) {
    if (!is_efa) verbs_ports.push_back(port);
    if (has_working_gid(*port)) usable.push_back(place(*port));
  }
}

/// A workload that has the device open is past the limit on handles.
bool WorkloadFacts::has_room_on(const std::string& device) {
  // A protection domain, a completion queue, a queue pair and a memory region.
  constexpr uint64_t objects_per_connection = 4;
  const bool is_open = workload.process.open_devices.contains(device);
  const size_t known = full_limits.size();
  for (const CgroupLimit& limit : workload.limits) {
    const uint64_t needed = limit.of_handles || is_open ? 1 : objects_per_connection;
    if (limit.device == device && limit.limit - std::min(limit.used, limit.limit) < needed)
      full_limits.push_back({&limit, is_open});
  }
  return is_open || full_limits.size() == known;
}

bool WorkloadFacts::has_working_gid(const HostPort& port) {
  const auto index = nccl_gid_index(nccl, port);
  if (!index || !port.gids || !port.is_roce()) return true;
  const GidEntry* chosen = gid_at(*port.gids, *index);
  if (chosen != nullptr && !chosen->type) return true;  // Old kernels do not tell it.
  const bool works = chosen != nullptr && is_routable(nccl, *chosen);
  const GidEntry* better = works ? nullptr : best_gid(*port.gids);
  // Another program may well choose better than NCCL would.
  if (better != nullptr && !nccl.in_use) return true;
  gids.push_back({&port, *index, chosen, works, better});
  return works;
}

/// Of the entries with an address: the workload's own before others', then IPv4 before IPv6.
const GidEntry* WorkloadFacts::best_gid(const GidTable& table) const {
  const auto best = std::ranges::max_element(table, {}, [&](const GidEntry& gid) {
    return std::tuple(is_routable(nccl, gid), workload.netdevs.contains(gid.netdev.value_or("")),
                      gid.is_ipv4());
  });
  return best != table.end() && is_routable(nccl, *best) ? &*best : nullptr;
}

}  // namespace rdmakit
