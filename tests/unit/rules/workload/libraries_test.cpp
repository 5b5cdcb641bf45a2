#include "unit/rules/workload/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("workload rules: libraries") {
  check_family<WorkloadScene>(libraries_family, {
                                                    {"no_verbs_library", Severity::warning,
                                                     [](WorkloadScene& s) { s.libraries = VerbsLibraries(); },
                                                     [](WorkloadScene& s) {
                                                       s.libraries = VerbsLibraries();
                                                       s.process.open_devices = {"mlx5_0"};
                                                     }},
                                                    {"unfit_provider", Severity::warning,
                                                     [](WorkloadScene& s) {
                                                       s.devices[0].driver = "bnxt_re";
                                                       s.nodes["mlx5_0"].abi_version = 6;
                                                       s.libraries = VerbsLibraries{true, true, {"bnxt_re"}};
                                                     },
                                                     [](WorkloadScene& s) {
                                                       s.devices[0].driver = "bnxt_re";
                                                       s.nodes["mlx5_0"].abi_version = 1;
                                                       s.libraries = VerbsLibraries{true, true, {"bnxt_re"}};
                                                     }},
                                                });
}

}  // namespace rdmakit::testing
