#include "rules/workload/check.hpp"

#include <algorithm>
#include <array>

#include "check/engine.hpp"
#include "rules/workload/families.hpp"

namespace rdmakit {
namespace {

constexpr std::array workload_families{&device_access_family, &libraries_family, &nccl_family,
                                       &resource_limits_family};

}  // namespace

Rules workload_rules() {
  return rules_of(workload_families);
}

WorkloadVerdict check_workloads(const std::vector<Workload>& workloads, const WorkloadExpectations& expected,
                                const std::string& host) {
  const bool some_have_nodes = std::ranges::any_of(workloads, has_any_node);
  WorkloadVerdict verdict;
  for (const Workload& workload : workloads) {
    const WorkloadFacts facts(workload, expected, host, some_have_nodes);
    // Nothing else is asked of a container that is not meant to use RDMA.
    Findings found =
        facts.may_be_sidecar ? device_access_family.find(facts) : find_all(workload_families, facts);
    // Device by device, and then what is about the workload as a whole.
    std::ranges::stable_sort(found, {}, [&](const Finding& finding) {
      return std::ranges::find(workload.devices, finding.ends[0].device(), &HostDevice::name);
    });
    append(verdict.findings, std::move(found));
    verdict.workloads.push_back({&workload, facts.usable});
  }
  verdict.findings = conclude(std::move(verdict.findings));
  return verdict;
}

}  // namespace rdmakit
