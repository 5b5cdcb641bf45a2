#include "rdmaprobe/command.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  const std::vector<Example> examples{
      {"run", "Test 64 nodes", "srun -N 64 --ntasks-per-node 1 rdmaprobe"},
      {"run", "Prove a host's new cable under load, beside three good hosts",
       "srun -w 'gpu[017-020]' --ntasks-per-node 1 rdmaprobe --load --duration 60"},
  };
  return run_tool({"rdmaprobe",
                   "Test every rail between many hosts, and name the bad link",
                   {probe::probe_command()},
                   examples},
                  argc, argv);
}
