#include "unit/rules/workload/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("workload rules: nccl") {
  check_family<WorkloadScene>(
      nccl_family,
      {
          {"mixed_link_layers", Severity::warning,
           [](WorkloadScene& s) {
             s.devices.push_back(
                 {.name = "mlx5_1",
                  .ports = {{.device = "mlx5_1", .state_code = 4, .link_layer = "InfiniBand"}}});
             s.nodes["mlx5_1"] = {.access = NodeAccess::opens};
             s.process.nccl.adapters = "mlx5";
           },
           [](WorkloadScene& s) {
             s.devices.push_back(
                 {.name = "mlx5_1",
                  .ports = {{.device = "mlx5_1", .state_code = 4, .link_layer = "InfiniBand"}}});
             s.nodes["mlx5_1"] = {.access = NodeAccess::opens};
             s.process.nccl.adapters = "mlx5_1";
           }},
          {"limited_pkey", Severity::warning,
           [](WorkloadScene& s) {
             s.limited_partitions = {{"mlx5_0", 1, 1}};
           },
           [](WorkloadScene& s) {
             s.limited_partitions = {{"mlx5_7", 1, 1}};
           }},
          {"nccl_disabled", Severity::warning,
           [](WorkloadScene& s) { s.process.nccl = parse_nccl_settings("NCCL_IB_DISABLE=1"); },
           [](WorkloadScene& s) { s.process.nccl = parse_nccl_settings("NCCL_IB_DISABLE=0"); }},
          {"no_gid", Severity::warning, [](WorkloadScene& s) { s.gids().pop_back(); },
           [](WorkloadScene& s) {
             s.gids().pop_back();
             s.port().is_iwarp = true;
           }},
          {"wrong_gid_index", Severity::critical, [](WorkloadScene& s) { s.process.nccl.gid_index = 3; },
           [](WorkloadScene& s) { s.process.nccl.gid_index = 1; }},
          {"foreign_gid", Severity::info, [](WorkloadScene& s) { s.gids()[1].netdev = "eth0"; },
           [](WorkloadScene& s) { s.gids()[0].netdev = "eth0"; }},
      });
}

}  // namespace rdmakit::testing
