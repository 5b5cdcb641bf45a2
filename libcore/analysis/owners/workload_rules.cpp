#include "analysis/owners/workload_rules.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "analysis/host/nccl_choice.hpp"

namespace rdmakit {
namespace {

constexpr uint64_t bytes_per_mebibyte = 1024 * 1024;
/// A protection domain, a completion queue, a queue pair and a memory region.
constexpr uint64_t objects_per_connection = 4;

std::string_view refusal_name(NodeAccess access) {
  constexpr std::array<std::string_view, 7> names{"missing",       "untried",     "opens", "wrong_device",
                                                  "device_cgroup", "permissions", "error"};
  return names[static_cast<size_t>(access)];
}

bool has_any_node(const Workload& workload) {
  return std::any_of(workload.nodes.begin(), workload.nodes.end(),
                     [](const auto& node) { return node.second.access != NodeAccess::missing; });
}

class WorkloadJudge {
 public:
  WorkloadJudge(const Workload& workload, const WorkloadExpectations& expected)
      : workload_(workload), nccl_(workload.process.nccl), expected_(expected), verdict_{&workload} {}

  WorkloadVerdict judge(bool may_be_sidecar) {
    if (workload_.sees_devices && !has_any_node(workload_)) {
      judge_lack_of_nodes(may_be_sidecar ? Severity::info : Severity::critical);
      if (may_be_sidecar) return std::move(verdict_);
    } else if (workload_.sees_devices) {
      judge_ports();
    }
    if (nccl_.is_disabled)
      verdict_.findings.push_back(finding(WorkloadRule::nccl_disabled, Severity::warning, {}));
    judge_memlock();
    return std::move(verdict_);
  }

 private:
  /// What keeps one device or port from being used.
  struct Obstacle {
    HostFinding finding;
    Severity beside_usable_port;
  };

  static HostFinding finding(WorkloadRule rule, Severity severity, const HostEnd& at,
                             std::vector<HostReading> readings = {}) {
    return host_finding(describe(rule), severity, at, std::move(readings));
  }

  void judge_lack_of_nodes(Severity severity) {
    HostFinding& found = verdict_.findings.emplace_back(
        workload_.devices.empty()
            ? finding(WorkloadRule::no_device, severity, {}, {{"netns_exclusive", workload_.netns_exclusive}})
            : finding(WorkloadRule::no_device_node, severity, {},
                      {{"verbs_devices", workload_.nodes.size()}}));
    for (const HostDevice& device : workload_.devices) found.members.push_back({{device.name}});
  }

  void judge_ports() {
    std::vector<std::vector<HostEnd>> given;
    std::vector<std::vector<HostEnd>> inactive;
    bool uses_any = false;
    for (const HostDevice& device : workload_.devices) {
      if (workload_.access_to(device.name) == NodeAccess::missing) continue;
      std::vector<const HostPort*> active;
      for (const HostPort& port : device.ports) {
        if (port.role != PortRole::data) continue;
        given.push_back({{port.device, port.number}});
        if (!nccl_uses_port(nccl_, port)) continue;
        uses_any = true;
        if (port.active()) active.push_back(&port);
        if (!port.active() && port.state_code) inactive.push_back(given.back());
      }
      if (active.empty()) continue;
      const bool opens = judge_node(device.name);
      if (!judge_cgroup(device.name) || !opens) continue;
      for (const HostPort* port : active) {
        if (judge_gids(*port)) verdict_.usable_ports.push_back({port->device, port->number});
      }
    }
    conclude(uses_any, std::move(given), std::move(inactive));
  }

  void conclude(bool uses_any, std::vector<std::vector<HostEnd>> given,
                std::vector<std::vector<HostEnd>> inactive) {
    HostFindings& findings = verdict_.findings;
    const size_t usable = verdict_.usable_ports.size();
    if (!uses_any) {
      const Value adapters = given.empty() ? Value() : Value(nccl_.adapters);
      findings.push_back(
          finding(WorkloadRule::no_device, Severity::critical, {}, {{"NCCL_IB_HCA", adapters}}));
      findings.back().members = std::move(given);
    } else if (usable == 0 && obstacles_.empty() && !inactive.empty()) {
      findings.push_back(finding(WorkloadRule::no_active_port, Severity::critical, {}));
      findings.back().members = std::move(inactive);
    } else if (usable < expected_.ports) {
      findings.push_back(finding(WorkloadRule::too_few_usable_ports, Severity::critical, {},
                                 {{"ports", usable, expected_.ports}}));
      findings.back().members = std::move(inactive);
    }
    for (Obstacle& obstacle : obstacles_) {
      if (usable > 0) obstacle.finding.severity = obstacle.beside_usable_port;
      findings.push_back(std::move(obstacle.finding));
    }
  }

  /// A scheduler may show every node and let a job open only its own, and NCCL then passes over the others.
  bool judge_node(const std::string& device) {
    const DeviceNode& node = workload_.nodes.at(device);
    if (node.access == NodeAccess::opens || node.access == NodeAccess::untried) return true;
    obstacles_.push_back(
        {finding(WorkloadRule::device_denied, Severity::critical, {device},
                 {{"node", node.name}, {"refused_by", refusal_name(node.access)}, {"error", node.error}}),
         Severity::info});
    return false;
  }

  /// A workload that has the device open is past the limit on handles, and may have all the objects it needs.
  bool judge_cgroup(const std::string& device) {
    const bool is_open = workload_.process.open_devices.contains(device);
    bool has_room = true;
    for (const CgroupLimit& limit : workload_.limits) {
      const uint64_t needed = limit.of_handles || is_open ? 1 : objects_per_connection;
      if (limit.device != device || limit.limit - std::min(limit.used, limit.limit) >= needed) continue;
      HostFinding found = finding(WorkloadRule::cgroup_full,
                                  !is_open           ? Severity::critical
                                  : limit.of_handles ? Severity::info
                                                     : Severity::warning,
                                  {device},
                                  {{limit.of_handles ? "hca_handle" : "hca_object", limit.used, limit.limit},
                                   {"cgroup", limit.cgroup}});
      // A limit of 0 is one more way to keep a workload off a device.
      const Severity beside_usable =
          limit.limit == 0 ? Severity::info : std::min(found.severity, Severity::warning);
      obstacles_.push_back({std::move(found), beside_usable});
      has_room = has_room && is_open;
    }
    return has_room;
  }

  bool judge_gids(const HostPort& port) {
    const auto index = nccl_gid_index(nccl_, port);
    if (!index || !port.gids || !port.is_roce()) return true;
    const GidTable& table = *port.gids;
    const HostEnd end{port.device, port.number};
    const GidEntry* chosen = gid_at(table, *index);
    const auto readings = [&](const GidEntry* better) {
      return std::vector<HostReading>{
          {"gid_index", *index, better != nullptr ? Value(better->index) : Value()},
          {"gid", chosen != nullptr ? Value(chosen->short_text) : Value(),
           better != nullptr ? Value(better->short_text) : Value()},
          {"roce_version", chosen != nullptr ? chosen->roce_version() : std::nullopt, nccl_.roce_version},
          {"netdev", chosen != nullptr ? chosen->netdev : std::nullopt},
          {"gids", table.size()}};
    };
    if (chosen != nullptr && !chosen->type) return true;  // Old kernels do not tell it.
    if (chosen != nullptr && is_routable(nccl_, *chosen)) {
      if (chosen->netdev && !workload_.netdevs.contains(chosen->netdev.value_or("")))
        verdict_.findings.push_back(
            finding(WorkloadRule::foreign_gid, Severity::info, end, readings(nullptr)));
      return true;
    }
    const GidEntry* better = best_gid(table);
    // Another program may well choose better than NCCL would.
    if (better != nullptr && !nccl_.in_use) return true;
    const bool is_index_at_fault = nccl_.gid_index && better != nullptr;
    const Severity alone = chosen == nullptr ? Severity::critical : Severity::warning;
    // NCCL uses every port that it can open, and one that fails ends the job.
    obstacles_.push_back({finding(is_index_at_fault ? WorkloadRule::wrong_gid_index : WorkloadRule::no_gid,
                                  alone, end, readings(better)),
                          is_index_at_fault ? alone
                          : nccl_.in_use    ? Severity::warning
                                            : Severity::info});
    return false;
  }

  /// Of the entries with an address: the workload's own before others', then IPv4 before IPv6.
  const GidEntry* best_gid(const GidTable& table) const {
    const auto rank = [&](const GidEntry& gid) {
      return std::tuple(is_routable(nccl_, gid), workload_.netdevs.contains(gid.netdev.value_or("")),
                        gid.is_ipv4());
    };
    const auto best = std::max_element(
        table.begin(), table.end(), [&](const GidEntry& a, const GidEntry& b) { return rank(a) < rank(b); });
    return best != table.end() && is_routable(nccl_, *best) ? &*best : nullptr;
  }

  void judge_memlock() {
    const WorkloadProcess& process = workload_.process;
    if (process.may_lock_any || !process.memlock_bytes) return;
    const uint64_t limit = *process.memlock_bytes;
    const uint64_t wanted = expected_.memlock_mebibytes * bytes_per_mebibyte;
    const bool is_used_up = limit - std::min(process.pinned_bytes, limit) < bytes_per_mebibyte;
    if (!is_used_up && limit >= wanted) return;
    verdict_.findings.push_back(finding(WorkloadRule::low_memlock,
                                        is_used_up ? Severity::critical : Severity::warning, {},
                                        {{"memlock_bytes", limit, wanted},
                                         {"hard_memlock_bytes", process.hard_memlock_bytes},
                                         {"pinned_bytes", process.pinned_bytes}}));
  }

  const Workload& workload_;
  const NcclSettings& nccl_;
  const WorkloadExpectations& expected_;
  WorkloadVerdict verdict_;
  std::vector<Obstacle> obstacles_;
};

}  // namespace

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

std::vector<WorkloadVerdict> judge_workloads(const std::vector<Workload>& workloads,
                                             const WorkloadExpectations& expected) {
  const bool some_have_nodes = std::any_of(workloads.begin(), workloads.end(), has_any_node);
  std::vector<WorkloadVerdict> verdicts;
  verdicts.reserve(workloads.size());
  for (const Workload& workload : workloads)
    verdicts.push_back(
        WorkloadJudge(workload, expected).judge(some_have_nodes && !workload.process.nccl.in_use));
  return verdicts;
}

}  // namespace rdmakit
