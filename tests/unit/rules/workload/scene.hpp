#pragma once

#include "rules/workload/check.hpp"
#include "rules/workload/families.hpp"
#include "source/host/gids.hpp"
#include "source/host/nccl_settings.hpp"
#include "unit/rules/rule_case.hpp"

namespace rdmakit::testing {

/// A container that runs NCCL, with one RoCE port that it can use.
struct WorkloadScene : Workload {
  WorkloadScene() : Workload{.owner = "trainer", .sees_devices = true, .netdevs = {"net1"}} {
    process.nccl.in_use = true;
    devices = {
        {.name = "mlx5_0",
         .ports = {{.device = "mlx5_0", .state_code = 4, .link_layer = "Ethernet", .gids = GidTable()}}}};
    nodes["mlx5_0"] = {.name = "uverbs0", .access = NodeAccess::opens};
    for (const char* text :
         {"fe80:0000:0000:0000:0000:0000:0000:0001", "0000:0000:0000:0000:0000:ffff:c000:0201"}) {
      GidEntry gid = parse_gid(text).value();
      gid.index = static_cast<unsigned>(gids().size());
      gid.type = "RoCE v2";
      gid.netdev = "net1";
      gids().push_back(gid);
    }
  }

  HostPort& port() { return devices[0].ports[0]; }
  GidTable& gids() { return port().gids.value(); }
  Findings check() {
    checked.push_back(static_cast<const Workload&>(*this));
    return check_workloads(checked, expected).findings;
  }

  WorkloadExpectations expected;
  std::vector<Workload> checked;
};

}  // namespace rdmakit::testing
