#include <array>

#include "analysis/owners/workload_rules.hpp"

namespace rdmakit {
namespace {

constexpr auto workload_rule_table = std::to_array<Rule>({
    {"no_device", FindingKind::missing,
     "In rdmans check: the workload's network namespace has no RDMA device, or NCCL_IB_HCA names none of "
     "those that it was given.",
     "NCCL and MPI fall back to TCP without an error, and other programs fail.",
     "Check with rdmastat list that this host has a device, and that its driver is loaded."},
    {"no_device_node", FindingKind::missing,
     "In rdmans check: the workload has no file in /dev/infiniband for any device. It is only info for a "
     "sidecar.",
     "libibverbs lists no device, although sysfs does.",
     "In Kubernetes, ask for the RDMA device plugin's resource in the container's limits. With podman or "
     "Docker, add --device /dev/infiniband."},
    {"too_few_usable_ports", FindingKind::missing,
     "In rdmans check: the workload can use fewer ports than --expect-ports asks for.",
     "A job that spans hosts runs at the pace of the one with the fewest ports.",
     "Give it the other devices, and see with -v what stands in the way of those that it has."},
    {"no_active_port", FindingKind::physical, "In rdmans check: none of the workload's ports is active.",
     "No connection can be made.",
     "Run rdmastat check on the host. If the workload has a VF, check that its interface is up."},
    {"device_denied", FindingKind::config,
     "In rdmans check: a device node is there, and the workload cannot open it. It is only info if another "
     "port is usable.",
     "Programs list the device, and then fail to open it.",
     "Look in the kernel log for errors of the adapter's driver."},
    {"nccl_disabled", FindingKind::config,
     "In rdmans check: NCCL_IB_DISABLE is set in the workload's environment.",
     "NCCL then uses TCP, without an error.",
     "Unset NCCL_IB_DISABLE, unless NCCL is meant to use a plugin such as that for EFA."},
    {"no_gid", FindingKind::config,
     "In rdmans check: a RoCE port has no GID with a configured address that the workload would use. It is "
     "only info if another port is usable and nothing is set for NCCL.",
     "Connections fail when they are set up, or reach only peers that need no router.",
     "Give the workload an interface on this adapter with an IP address: a VF, a macvlan or ipvlan, or the "
     "host's network."},
    {"wrong_gid_index", FindingKind::config,
     "In rdmans check: NCCL_IB_GID_INDEX names an empty entry of a RoCE port, or a lesser one than the port "
     "has.",
     "NCCL applies the index to every adapter, and indexes differ between hosts and pods. Connections then "
     "fail, often with error 12.",
     "Unset NCCL_IB_GID_INDEX, since NCCL 2.21 and later find each port's entry by themselves."},
    {"foreign_gid", FindingKind::config,
     "In rdmans check: the GID that the workload would use belongs to an interface outside its network "
     "namespace. It is only info.",
     "Linux's own drivers allow that, but NVIDIA's do not, and the RDMA connection manager needs an address "
     "in the namespace.",
     "Nothing, if the workload runs. Otherwise give it an interface on this adapter, and name its subnet in "
     "NCCL_IB_ADDR_RANGE."},
    {"low_memlock", FindingKind::config,
     "In rdmans check: the limit on locked memory is below --expect-memlock. It is critical if less than 1 "
     "MiB is left.",
     "Registering memory and creating queues fail with 'Cannot allocate memory'.",
     "In Kubernetes, add the capability IPC_LOCK to a container that runs as root, or set "
     "LimitMEMLOCK=infinity for the container runtime's service. Do the same for slurmd. With podman or "
     "Docker, add --ulimit memlock=-1:-1."},
    {"cgroup_full", FindingKind::config,
     "In rdmans check: the workload's rdma cgroup, or one above it, has no room to open a device or to make "
     "one connection.",
     "Opening the device or creating an object fails with 'Resource temporarily unavailable'.",
     "Raise the limit in that cgroup's rdma.max, or see with rdmans ps who holds the resources."},
});
static_assert(workload_rule_table.size() == static_cast<size_t>(WorkloadRule::cgroup_full) + 1);

}  // namespace

std::span<const Rule* const> workload_rules() {
  static constexpr auto rules = rule_pointers(workload_rule_table);
  return rules;
}

const Rule& describe(WorkloadRule rule) {
  return workload_rule_table[static_cast<size_t>(rule)];
}

WorkloadRule workload_rule_of(const HostFinding& finding) {
  return static_cast<WorkloadRule>(finding.rule - workload_rule_table.data());
}

}  // namespace rdmakit
