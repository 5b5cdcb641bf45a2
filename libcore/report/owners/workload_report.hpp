#pragma once

#include <vector>

#include "report/report.hpp"
#include "rules/workload/check.hpp"

namespace rdmakit {

constexpr const char* workload_check_prefix = "rdma_owner_check";

/// The report of `rdmans check`. The verdict must outlive it.
Report workload_report(const WorkloadVerdict& verdict, bool verbose);

}  // namespace rdmakit
