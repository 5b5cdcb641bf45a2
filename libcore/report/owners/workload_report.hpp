#pragma once

#include <vector>

#include "analysis/owners/workload_rules.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr const char* workload_check_prefix = "rdma_owner_check";

/// The report of `rdmans check`. The verdicts must outlive it.
Report workload_report(const std::vector<WorkloadVerdict>& verdicts, const std::string& host, bool verbose);

}  // namespace rdmakit
