#pragma once

#include <string>
#include <vector>

#include "analysis/owners/workload_facts.hpp"
#include "check/finding.hpp"

namespace rdmakit {

/// In the order of the manual.
Rules workload_rules();

struct CheckedWorkload {
  const Workload* workload = nullptr;
  Places usable_ports;
};

/// It refers to the workloads.
struct WorkloadVerdict {
  std::vector<CheckedWorkload> workloads;
  Findings findings;  ///< Worst first. One about a workload as a whole has an end without a device.
};

/// Whether each can use RDMA. Of a pod's containers, those without a device node are taken for sidecars if
/// another has one.
WorkloadVerdict check_workloads(const std::vector<Workload>& workloads, const WorkloadExpectations& expected,
                                const std::string& host = {});

}  // namespace rdmakit
