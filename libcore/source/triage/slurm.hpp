#pragma once

#include <string>
#include <vector>

#include "model/triage/incident.hpp"

// What Slurm's own commands tell. These throw Failure if none of them answers.
namespace rdmakit {

/// A running or a finished job. Throws UsageError if Slurm does not know it, or it has not started.
Job find_job(const std::string& id);
/// The files of its output, as far as Slurm still knows them.
std::vector<std::string> output_files_of(const Job& job);
/// Those of all users that ran in that time. What Slurm could not tell is added to `problems`.
std::vector<Job> jobs_during(TimeSpan span, Problems& problems);

}  // namespace rdmakit
