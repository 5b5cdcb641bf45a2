#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/owners/census.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// Gives the placements whose cgroup has a SLUID their job's id, where a slurmstepd of the job tells it.
/// A task's SLURM_JOB_ID is not asked, since its user could charge the task to another job with it.
void find_job_ids(const Sysroot& sysroot, Census& census);

/// The job in "slurmstepd: [3385.0]" or "slurmstepd: [3385.extern stepmgr]".
std::optional<std::string> parse_step_daemon_title(std::string_view title);

}  // namespace rdmakit
