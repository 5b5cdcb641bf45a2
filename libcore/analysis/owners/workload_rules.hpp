#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/host/rules.hpp"
#include "model/owners/workload.hpp"

/// Whether a workload can use RDMA.
namespace rdmakit {

/// In the order of the table.
enum class WorkloadRule {
  no_device,
  no_device_node,
  too_few_usable_ports,
  no_active_port,
  device_denied,
  nccl_disabled,
  no_gid,
  wrong_gid_index,
  foreign_gid,
  low_memlock,
  cgroup_full,
};

std::span<const Rule* const> workload_rules();
const Rule& describe(WorkloadRule rule);
WorkloadRule workload_rule_of(const HostFinding& finding);

constexpr uint64_t default_memlock_mebibytes = 1024;

struct WorkloadExpectations {
  std::optional<unsigned> ports;
  uint64_t memlock_mebibytes = default_memlock_mebibytes;
};

struct WorkloadVerdict {
  const Workload* workload = nullptr;
  /// A finding about the workload as a whole has an end without a device.
  HostFindings findings;
  std::vector<HostEnd> usable_ports;
};

/// Which of an owner's processes stands for it: one that uses RDMA, or else one that is set up for NCCL, or
/// else the newest. The first process is often only a shell, whose children get other limits and variables.
const WorkloadProcess* process_to_judge(const std::vector<WorkloadProcess>& processes);

/// Of a pod's containers, those without a device node are taken for sidecars if another has one.
std::vector<WorkloadVerdict> judge_workloads(const std::vector<Workload>& workloads,
                                             const WorkloadExpectations& expected);

}  // namespace rdmakit
