#include "ibfabricerr/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit::ibfabricerr;
  const rdmakit::Tool tool{
      "ibfabricerr",
      "Sweep an InfiniBand fabric's counters and say what is wrong",
      {check_command(), path_command(), sweep_command(), links_command(), topology_command(),
       recable_command(), phy_command(), nodes_command(), record_command(), faults_command(),
       events_command(), reset_command(), explain_command()}};
  return rdmakit::run_tool(tool, argc, argv);
}
