#include "base/text.hpp"
#include "rdmatriage/commands.hpp"
#include "report/triage/jobs_report.hpp"
#include "source/triage/fabric_past.hpp"
#include "source/triage/slurm.hpp"
#include "store/history/timers_history.hpp"

namespace rdmakit::rdmatriage {

Command jobs_command() {
  struct Settings {
    std::string fault;
    std::string history;
  };
  const auto settings = std::make_shared<Settings>();
  const auto run = [settings](Output& output) {
    const FabricPast fabric = read_fault(settings->history.empty() ? timers_history() : settings->history,
                                         integer_between(settings->fault, 1, INT64_MAX));
    const FabricTrouble& trouble = fabric.troubles.at(0);
    Problems problems;
    // It struck at some time before the sweep that saw it.
    const WallTime from =
        trouble.blows.empty() ? trouble.since : std::min(trouble.since, trouble.blows[0].from);
    const std::vector<Job> jobs = jobs_during({from, trouble.until.value_or(WallClock::now())}, problems);
    Report report = crossing_jobs_report(fabric, jobs);
    report.problems = problems;
    output.publish(report);
  };
  return {
      "jobs",
      "Which of Slurm's jobs ran across a fault of the fabric",
      {argument("FAULT", "The fault's number, from ibfabricerr faults", settings->fault),
       text_option("--history", "FILE", "The fabric's history (default: the timer's)", settings->history)},
      crossing_jobs_prefix,
      crossing_job_columns,
      run};
}

}  // namespace rdmakit::rdmatriage
