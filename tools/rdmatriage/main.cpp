#include "rdmatriage/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  using namespace rdmakit::rdmatriage;
  const std::vector<Example> examples{
      {"check", "Why a Slurm job died", "rdmatriage --job 81234"},
      {"check", "The same from logs and the hosts' snapshots",
       "rdmatriage job.log kernel-logs/ --hosts hosts.jsonl"},
      {"check", "The same from the fabric's history alone",
       "rdmatriage --nodes 'gpu[001-064]' --since 02:00 --until 02:20"},
      {"jobs", "The jobs that ran across fault 17", "rdmatriage jobs 17"},
      {"explain", "When a host that others miss is drained", "rdmatriage explain silent_host"},
  };
  return run_tool(Tool{"rdmatriage",
                       "Find why a job died, and whether the network was at fault",
                       {check_command(), jobs_command(), explain_command()},
                       examples},
                  argc, argv);
}
