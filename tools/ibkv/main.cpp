#include "ibkv/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  const std::vector<Example> examples{
      {"serve", "Serve one adapter to the hosts that can reach this address",
       "ibkv serve -d mlx5_0 --listen 192.0.2.1"},
      {"bench", "Test the path to that server for a minute at each size",
       "ibkv bench 192.0.2.1 --threads 4 --duration 1m --value-size 32,4K,64K"},
      {"bench", "Measure the round trip of a single operation",
       "ibkv bench 192.0.2.1 --depth 1 --batch 1 --repeat auto -o +p999_us"},
      {"bench", "Exit 0 only if the link is fast and clean",
       "ibkv bench 192.0.2.1 --min-ops-per-second 2e6 --fail-on-counters"},
  };
  const Tool tool{"ibkv",
                  "Test an RDMA path with key-value traffic, and verify every reply",
                  {kv::serve_command(), kv::bench_command()},
                  examples};
  return run_tool(tool, argc, argv);
}
