#include "source/triage/slurm.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/triage/program.hpp"

namespace rdmakit {
namespace {

using Words = std::vector<std::string>;

// Neither has a field that a job's owner may fill with any text.
constexpr const char* queue_fields = "--format=%i|%u|%T|%S|%e|%N";
constexpr const char* account_fields = "--format=JobID,User,State,Start,End,NodeList";

/// A user's own variables would change the format, or hide jobs.
void forget_slurm_defaults() {
  Words names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SQUEUE_") || text.starts_with("SACCT_") || text.starts_with("SLURM_TIME_FORMAT="))
      names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) ::unsetenv(name.c_str());
}

std::optional<WallTime> slurm_time(std::string_view text) {
  const auto found = leading_time(text, {});
  return found ? std::optional(found->time) : std::nullopt;
}

std::vector<Job> jobs_told_by(Words command) {
  constexpr size_t field_count = 6;
  forget_slurm_defaults();
  const std::string text = output_of(std::move(command));
  std::vector<Job> jobs;
  for (const std::string_view line : split(text, '\n')) {
    auto cells = split(line, '|');
    if (cells.size() + 1 < field_count) continue;
    cells.resize(field_count);
    // "CANCELLED by 0".
    const std::string state(cells[2].substr(0, cells[2].find(' ')));
    const bool runs = state == "RUNNING" || state == "SUSPENDED" || state == "CONFIGURING";
    const bool has_nodes = state != "PENDING" && cells[5] != "None assigned" && cells[5] != "(null)";
    jobs.push_back({std::string(cells[0]), std::string(cells[1]), state, slurm_time(cells[3]),
                    runs ? std::nullopt : slurm_time(cells[4]), std::string(has_nodes ? cells[5] : "")});
  }
  return jobs;
}

/// The controller knows the jobs of the last minutes. Older ones are in the accounts, or in the file of
/// completed jobs.
std::array<Words, 3> questions(const Words& for_queue, const Words& for_accounts) {
  std::array<Words, 3> all{
      {{"squeue", "--noheader", "--all", "--states=all", queue_fields},
       {"sacct", "--noheader", "--parsable2", "--allusers", "--allocations", "--duplicates", account_fields},
       {"sacct", "--noheader", "--parsable2", "--allusers", "--completion", account_fields}}};
  for (Words& words : all)
    std::ranges::copy(words[0] == "squeue" ? for_queue : for_accounts, std::back_inserter(words));
  return all;
}

bool has_run(const Job& job) {
  return job.start && !job.nodes.empty();
}

/// The parts of a heterogeneous job are one job.
Job one_job_of(const std::string& id, std::vector<Job> jobs) {
  std::ranges::stable_sort(jobs, {}, &Job::start);
  Job job = jobs.back();
  for (const Job& other : jobs) {
    if (other.id == job.id) continue;
    if (other.id.find('+') == std::string::npos)
      throw UsageError("job {} is an array; name one of its tasks, such as {}", id, other.id);
    job.nodes += "," + other.nodes;
  }
  return job;
}

}  // namespace

Job find_job(const std::string& id) {
  if (id.empty() || id.find_first_not_of("0123456789_+") != std::string::npos)
    throw UsageError("{} is no job's number; give one such as 81234, or 81234_7 for a task of an array",
                     excerpt(id));
  Words errors;
  bool is_waiting = false;
  bool has_answered = false;
  for (Words& question : questions({"--jobs=" + id}, {"--jobs=" + id})) {
    try {
      std::vector<Job> jobs = jobs_told_by(std::move(question));
      // A job that waits may have run before, and been requeued.
      is_waiting = std::erase_if(jobs, std::not_fn(has_run)) > 0 || is_waiting;
      if (!jobs.empty()) return one_job_of(id, std::move(jobs));
      has_answered = true;
    } catch (const Failure& error) {
      errors.emplace_back(error.what());
      has_answered = has_answered || errors.back().find("Invalid job id") != std::string::npos;
    }
  }
  if (is_waiting) throw UsageError("job {} has not started", id);
  if (!has_answered) throw Failure("cannot ask Slurm about job {}: {}", id, errors[0]);
  throw UsageError("Slurm knows no job {}; in the place of --job, give its log, or --nodes and --since", id);
}

std::vector<std::string> output_files_of(const Job& job) try {
  const std::string text = output_of({"scontrol", "show", "job", job.id});
  Words files;
  for (const std::string_view key : {"\n   StdOut=", "\n   StdErr="}) {
    // A job's name and comment come earlier, and may hold anything.
    const size_t start = text.rfind(key);
    if (start == std::string::npos) continue;
    const std::string path = text.substr(start + key.size(), text.find('\n', start + 1) - start - key.size());
    if (path.starts_with('/') && path != "/dev/null" && std::ranges::count(files, path) == 0)
      files.push_back(path);
  }
  return files;
} catch (const Failure&) {
  return {};
}

std::vector<Job> jobs_during(TimeSpan span, Problems& problems) {
  const auto text_of = [](WallTime time) { return replaced(to_local_text(time), " ", "T"); };
  std::map<std::pair<WallTime, std::string>, Job> by_start;
  Words errors;
  const auto all = questions({}, {"--starttime=" + text_of(span.from), "--endtime=now"});
  for (const Words& question : all) {
    try {
      for (Job& job : jobs_told_by(question)) {
        if (has_run(job) && job.start <= span.until && job.end.value_or(span.from) >= span.from)
          by_start.try_emplace({job.start.value_or(span.from), job.id}, job);
      }
      if (&question == &all[1]) break;
    } catch (const Failure& error) {
      errors.emplace_back(error.what());
    }
  }
  if (errors.size() == all.size()) throw Failure("cannot ask Slurm for its jobs: {}", errors[0]);
  if (errors.size() == all.size() - 1)
    problems.push_back({fmt::format("some jobs may be missing, since {}", errors[0])});
  std::vector<Job> jobs;
  jobs.reserve(by_start.size());
  for (auto& [start, job] : by_start) jobs.push_back(std::move(job));
  return jobs;
}

}  // namespace rdmakit
