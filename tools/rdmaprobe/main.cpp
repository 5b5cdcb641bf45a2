#include "rdmaprobe/command.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit;
  return run_tool(
      {"rdmaprobe", "Test every rail between many hosts, and name the bad link", {probe::probe_command()}},
      argc, argv);
}
