#include "ibkv/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  const Tool tool{"ibkv",
                  "Prove an RDMA path under a verified key-value workload",
                  {kv::serve_command(), kv::bench_command()}};
  return run_tool(tool, argc, argv);
}
