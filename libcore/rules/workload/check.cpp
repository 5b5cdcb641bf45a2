#include "rules/workload/check.hpp"

#include <algorithm>
#include <array>

#include "check/engine.hpp"
#include "rules/workload/families.hpp"

namespace rdmakit {
namespace {

constexpr std::array workload_families{&device_access_family, &libraries_family, &nccl_family,
                                       &resource_limits_family};

Places with_a_library(Places ports, const Findings& findings) {
  for (const Finding& finding : findings) {
    if (std::ranges::count(libraries_family.rules, finding.rule) == 0) continue;
    const Places devices = finding.first_ends_of_members();
    std::erase_if(ports, [&](const Place& port) {
      return devices.empty() || std::ranges::count(devices, port.device(), &Place::device) > 0;
    });
  }
  return ports;
}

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
    verdict.workloads.push_back({&workload, with_a_library(facts.usable, found)});
    append(verdict.findings, std::move(found));
  }
  verdict.findings = conclude(std::move(verdict.findings));
  return verdict;
}

}  // namespace rdmakit
