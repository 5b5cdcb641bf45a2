#include "ibkv/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  const Tool tool{"ibkv",
                  "Test an RDMA path with key-value traffic, and verify every reply",
                  {kv::serve_command(), kv::bench_command()}};
  return run_tool(tool, argc, argv);
}
