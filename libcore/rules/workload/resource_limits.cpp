#include <algorithm>

#include "rules/workload/families.hpp"

namespace rdmakit {

// Limits on locked memory and on an adapter's objects.
namespace {

constexpr uint64_t bytes_per_mebibyte = 1024 * 1024;

/// As ulimit and most settings count it.
std::string binary_size(uint64_t bytes) {
  constexpr uint64_t kibibyte = 1024;
  return bytes < kibibyte * kibibyte ? fmt::format("{} KiB", bytes / kibibyte)
                                     : fmt::format("{} MiB", with_commas(bytes / kibibyte / kibibyte));
}

struct Memlock {
  uint64_t limit = 0;
  uint64_t wanted = 0;
  uint64_t pinned = 0;
  bool is_only_soft = false;
};

Sentences word_memlock(const Finding& finding) {
  const auto [limit, wanted, pinned, is_only_soft] = finding.detail_as<Memlock>();
  return {fmt::format("It may lock {} of memory{}{}.", binary_size(limit),
                      pinned > 0 ? fmt::format(" and has {} registered", binary_size(pinned)) : "",
                      limit < wanted ? fmt::format("; {} are expected", binary_size(wanted)) : ""),
          is_only_soft ? "Only its soft limit is low, so run 'ulimit -l unlimited' before the program starts."
                       : ""};
}

constexpr Rule low_memlock_rule{
    .name = "low_memlock",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: the limit on locked memory is below --expect-memlock. It is critical if less than "
        "1 MiB is left.",
    .method =
        "CAP_IPC_LOCK lifts the limit, but not in a user namespace, and Kubernetes gives an added capability "
        "only to a container that runs as root.",
    .matters = "Registering memory and creating queues fail with 'Cannot allocate memory'.",
    .advice =
        "In Kubernetes, add the capability IPC_LOCK to a container that runs as root, or set "
        "LimitMEMLOCK=infinity for the container runtime's service. Do the same for slurmd. With podman or "
        "Docker, add --ulimit memlock=-1:-1.",
    .word = word_memlock,
    .drains = never,
};

const char* resource_of(const CgroupLimit& limit) {
  return limit.of_handles ? "hca_handle" : "hca_object";
}

Sentences word_full_cgroup(const Finding& finding) {
  const CgroupLimit& limit = *finding.detail_as<FullLimit>().limit;
  return {fmt::format("{}/rdma.max allows {}={}, with {} in use.", limit.cgroup, resource_of(limit),
                      limit.limit, limit.used)};
}

constexpr Rule cgroup_full_rule{
    .name = "cgroup_full",
    .kind = FindingKind::config,
    .fires =
        "In rdmans check: the workload's rdma cgroup, or one above it, has no room to open a device or to "
        "make one connection.",
    .method =
        "For a process that already has the device open, it is info for handles and a warning for objects. "
        "From inside a container, a limit on a cgroup above its own cannot be seen, and the report says so.",
    .matters = "Opening the device or creating an object fails with 'Resource temporarily unavailable'.",
    .advice = "Raise the limit in that cgroup's rdma.max, or see with rdmans ps who holds the resources.",
    .word = word_full_cgroup,
    .drains = never,
};

void judge_memlock(const WorkloadFacts& facts, Findings& findings) {
  const WorkloadProcess& process = facts.workload.process;
  if (process.may_lock_any || !process.memlock_bytes) return;
  const Memlock memlock{*process.memlock_bytes, facts.expected.memlock_mebibytes * bytes_per_mebibyte,
                        process.pinned_bytes, !process.hard_memlock_bytes};
  const bool is_used_up = memlock.limit - std::min(memlock.pinned, memlock.limit) < bytes_per_mebibyte;
  if (!is_used_up && memlock.limit >= memlock.wanted) return;
  findings.push_back(finding_at(low_memlock_rule, is_used_up ? Severity::critical : Severity::warning,
                                facts.whole,
                                {{"memlock_bytes", memlock.limit, memlock.wanted},
                                 {"hard_memlock_bytes", process.hard_memlock_bytes},
                                 {"pinned_bytes", memlock.pinned}}));
  findings.back().detail = memlock;
}

Findings find_low_limits(const WorkloadFacts& facts) {
  Findings findings;
  for (const FullLimit& full : facts.full_limits) {
    const CgroupLimit& limit = *full.limit;
    Severity severity = !full.is_open      ? Severity::critical
                        : limit.of_handles ? Severity::info
                                           : Severity::warning;
    // A limit of 0 is one more way to keep a workload off a device.
    if (!facts.usable.empty())
      severity = limit.limit == 0 ? Severity::info : std::min(severity, Severity::warning);
    findings.push_back(finding_at(cgroup_full_rule, severity, facts.place(limit.device),
                                  {{resource_of(limit), limit.used, limit.limit}, {"cgroup", limit.cgroup}}));
    findings.back().detail = full;
  }
  judge_memlock(facts, findings);
  return findings;
}

}  // namespace

const WorkloadFamily resource_limits_family{{&low_memlock_rule, &cgroup_full_rule}, find_low_limits};

}  // namespace rdmakit
