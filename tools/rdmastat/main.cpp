#include "cli/child_run.hpp"
#include "rdmastat/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  std::optional<Seconds> every;
  const std::vector<Example> examples{
      {"show", "This host's ports, traffic and errors", "rdmastat"},
      {"show", "The counters of RoCE's congestion control", "rdmastat --counters '*cnp*,*ecn*'"},
      {"list", "Drivers, firmware and PCIe links", "rdmastat list -v"},
      {"gids", "The entry that NCCL would choose on one adapter", "rdmastat gids mlx5_0"},
      {"check", "What is wrong with a host that should have eight NDR ports",
       "rdmastat check --expect-ports 8 --expect-rate 400"},
      {"gate", "Refuse a job unless eight InfiniBand ports work",
       "rdmastat gate --link-layer infiniband --expect-ports 8"},
      {"faults", "End a fault after its repair", "rdmastat faults --close mlx5_3 --reason 'cable replaced'"},
      {"snapshot", "Include the switch ports that LLDP has heard",
       "lldpctl -f json0 | rdmastat snapshot --lldp -"},
      {"compare", "Find the hosts that differ from the others",
       "clush -a rdmastat snapshot | rdmastat compare"},
      {"explain", "What a counter means", "rdmastat explain symbol_error"},
      {"explain", "What status 12 in a job's log means", "rdmastat explain 12"},
      {"capture", "Save this host for a bug report", "rdmastat capture saved-host"},
  };
  const Tool tool{"rdmastat",
                  "Every RDMA counter, device and port of this host",
                  {rdmastat::show_command(every), rdmastat::list_command(), rdmastat::gids_command(),
                   rdmastat::check_command(every), rdmastat::gate_command(), rdmastat::faults_command(),
                   rdmastat::snapshot_command(), rdmastat::compare_command(), rdmastat::explain_command(),
                   rdmastat::capture_command()},
                  examples,
                  [&](const std::function<int()>& run) { return run_in_child(run, every); }};
  return run_tool(tool, argc, argv);
}
