#include "cli/child_run.hpp"
#include "rdmastat/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  rdmastat::Settings settings;
  const Tool tool{"rdmastat",
                  "Every RDMA counter, device and port of this host",
                  {rdmastat::show_command(settings), rdmastat::list_command(settings),
                   rdmastat::gids_command(settings), rdmastat::check_command(settings),
                   rdmastat::explain_command(settings), rdmastat::capture_command(settings)},
                  [&](const std::function<int()>& run) { return run_in_child(run, settings.every); }};
  return run_tool(tool, argc, argv);
}
