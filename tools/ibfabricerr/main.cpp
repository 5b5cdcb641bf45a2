#include "ibfabricerr/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  using namespace rdmakit::ibfabricerr;
  const std::vector<Example> examples{
      {"check", "What goes wrong in the next ten seconds", "ibfabricerr check -i 10"},
      {"check", "The same on the cables that one job can use",
       "ibfabricerr check -i 10 --nodes 'gpu[001-064]' --paths"},
      {"check", "Hold a new cluster against its plan, and file the result",
       "ibfabricerr check --expect plan.csv --phy --format html --output fabric.html"},
      {"check", "What is wrong in a run of ibdiagnet", "ibfabricerr check --from-file /var/tmp/ibdiagnet2"},
      {"path", "The route between two hosts, with each hop's new errors",
       "ibfabricerr path gpu001 gpu064 -i 10"},
      {"sweep", "Save a baseline for check --since", "ibfabricerr sweep --json --output baseline.json"},
      {"links", "Save today's cabling as a plan", "ibfabricerr links --format csv --output plan.csv"},
      {"topology", "Write Slurm's topology", "ibfabricerr topology --format slurm --output topology.conf"},
      {"recable", "List what a technician must replug", "ibfabricerr recable --expect plan.csv"},
      {"phy", "The error rates and light at both ends of one cable", "ibfabricerr phy --nodes leaf7/3 -v"},
      {"nodes", "The firmware and heat of the switches", "ibfabricerr nodes --switch"},
      {"record", "Add a sweep to the timer's history by hand",
       "ibfabricerr record --history /var/lib/rdmakit/fabric.db"},
      {"faults", "What is broken, or was", "ibfabricerr faults --all"},
      {"faults", "Retire a host that was removed on purpose",
       "ibfabricerr faults --close gpu017 --reason 'returned to the vendor'"},
      {"events", "What happened last night", "ibfabricerr events --since 12h"},
      {"reset", "Clear only the counters that are stuck", "ibfabricerr reset --saturated --yes"},
      {"explain", "How a flap is told from a reboot", "ibfabricerr explain link_flap"},
  };
  const Tool tool{"ibfabricerr",
                  "Sweep an InfiniBand fabric's counters and say what is wrong",
                  {check_command(), path_command(), sweep_command(), links_command(), topology_command(),
                   recable_command(), phy_command(), nodes_command(), record_command(), faults_command(),
                   events_command(), reset_command(), explain_command()},
                  examples};
  return run_tool(tool, argc, argv);
}
