#include "unit/rules/workload/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("workload rules: device access") {
  check_family<WorkloadScene>(
      device_access_family,
      {
          {"no_device", Severity::critical, [](WorkloadScene& s) { s.process.nccl.adapters = "mlx5_1"; },
           [](WorkloadScene& s) { s.process.nccl.adapters = "mlx5"; }},
          {"no_device_node", Severity::critical,
           [](WorkloadScene& s) { s.nodes["mlx5_0"].access = NodeAccess::missing; },
           [](WorkloadScene& s) {
             s.nodes["mlx5_0"].access = NodeAccess::missing;
             s.sees_devices = false;
           }},
          {"too_few_usable_ports", Severity::critical, [](WorkloadScene& s) { s.expected.ports = 2; },
           [](WorkloadScene& s) { s.expected.ports = 1; }},
          {"no_active_port", Severity::critical, [](WorkloadScene& s) { s.port().state_code = 1; },
           [](WorkloadScene& s) { s.port().state_code.reset(); }},
          {"device_denied", Severity::critical,
           [](WorkloadScene& s) { s.nodes["mlx5_0"].access = NodeAccess::cgroup_refuses; },
           [](WorkloadScene& s) { s.nodes["mlx5_0"].access = NodeAccess::untried; }},
      });
}

}  // namespace rdmakit::testing
