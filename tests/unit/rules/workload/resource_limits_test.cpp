#include "unit/rules/workload/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("workload rules: resource limits") {
  check_family<WorkloadScene>(
      resource_limits_family,
      {
          {"low_memlock", Severity::critical, [](WorkloadScene& s) { s.process.memlock_bytes = 65'536; },
           [](WorkloadScene& s) {
             s.process.memlock_bytes = 65'536;
             s.process.may_lock_any = true;
           }},
          {"cgroup_full", Severity::critical,
           [](WorkloadScene& s) {
             s.limits = {{"/job", "mlx5_0", false, 97, 100}};
           },
           [](WorkloadScene& s) {
             s.limits = {{"/job", "mlx5_0", false, 96, 100}};
           }},
      });
}

}  // namespace rdmakit::testing
