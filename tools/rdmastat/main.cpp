#include "cli/child_run.hpp"
#include "rdmastat/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  std::optional<Seconds> every;
  const Tool tool{"rdmastat",
                  "Every RDMA counter, device and port of this host",
                  {rdmastat::show_command(every), rdmastat::list_command(), rdmastat::gids_command(),
                   rdmastat::check_command(every), rdmastat::gate_command(), rdmastat::faults_command(),
                   rdmastat::snapshot_command(), rdmastat::compare_command(), rdmastat::explain_command(),
                   rdmastat::capture_command()},
                  [&](const std::function<int()>& run) { return run_in_child(run, every); }};
  return run_tool(tool, argc, argv);
}
