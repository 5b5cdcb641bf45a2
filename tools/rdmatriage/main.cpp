#include "rdmatriage/commands.hpp"

int main(int argc, char** argv) {
  using namespace rdmakit::rdmatriage;
  return run_tool(rdmakit::Tool{"rdmatriage",
                                "Find why a job died, and whether the network was at fault",
                                {check_command(), jobs_command(), explain_command()}},
                  argc, argv);
}
