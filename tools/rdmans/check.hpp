#pragma once

#include <optional>
#include <string>

#include "analysis/owners/workload_facts.hpp"
#include "cli/output.hpp"
#include "source/owners/workloads.hpp"

namespace rdmakit::rdmans {

/// Without a target, it checks the caller. Throws UsageError if the target is unknown or has no process.
void check(const Sysroot& sysroot, const std::optional<std::string>& target, const WorkloadPlan& plan,
           const WorkloadExpectations& expected, Output& output);

}  // namespace rdmakit::rdmans
