#pragma once

#include <vector>

#include "model/triage/incident.hpp"
#include "report/report.hpp"

namespace rdmakit {

constexpr const char* crossing_jobs_prefix = "rdma_triage_jobs";

std::vector<ColumnSpec> crossing_job_columns();
/// Those of the jobs that could use the place of the fabric's one trouble. It refers to its arguments.
Report crossing_jobs_report(const FabricPast& fabric, const std::vector<Job>& jobs);

}  // namespace rdmakit
