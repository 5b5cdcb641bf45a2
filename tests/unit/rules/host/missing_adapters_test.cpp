#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: missing adapters") {
  check_family<HostScene>(
      missing_adapters_family,
      {
          {"device_absent", Severity::critical, [](HostScene& s) { s.expected.absent = {"a7"}; },
           [](HostScene& s) { s.expected.named_devices = {"a0"}; }},
          {"too_few_ports", Severity::critical, [](HostScene& s) { s.expected.ports = 4; },
           [](HostScene& s) { s.expected.ports = 3; }},
          {"no_rdma_device", Severity::critical,
           [](HostScene& s) {
             s.bare_adapters = {{"0000:17:00.0", AdapterKind::infiniband}};
           },
           [](HostScene& s) { s.take_down(0); }},
          {"adapter_gone", Severity::critical,
           [](HostScene& s) {
             s.remember();
             s.devices.pop_back();
           },
           [](HostScene& s) {
             s.remember();
             s.devices[2].name = "renamed";
           }},
      });
}

TEST_CASE("a named device must be there") {
  CHECK(judged(BuiltHost(), {.absent = {"a7/2"}}) == Verdicts{"critical device_absent a7/2"});
  CHECK(judged(BuiltHost(), {.named_devices = {"a0"}}).empty());
}

TEST_CASE("only ports that meet the link layer and the rate count") {
  BuiltHost host;
  host.add(1, "Ethernet", 200, "front");
  CHECK(judged(host, {.ports = 3}).empty());
  CHECK(judged(host, {.ports = 3, .link_layer = "InfiniBand"}) == Verdicts{"critical too_few_ports"});
  CHECK(judged(host, {.ports = 3, .gbps = 400}) == Verdicts{"critical too_few_ports", "info front_end a2/1"});
  CHECK(judged(BuiltHost(), {.link_layer = "Ethernet"}) == Verdicts{"critical too_few_ports"});
  CHECK(judged(host.take_down(2), {.link_layer = "InfiniBand"}) == Verdicts{"info port_down a2/1"});
}

TEST_CASE("a front end does not make up for a lost rail") {
  const Verdicts too_few{"critical too_few_ports"};
  CHECK(judged(BuiltHost(7).add(2, "Ethernet", 400, "front"), {.ports = 8}) == too_few);
  CHECK(judged(BuiltHost(0).add(7, "Ethernet", 400, "rail").add(1, "Ethernet", 100, "front"), {.ports = 8}) ==
        too_few);
  CHECK(judged(BuiltHost(8).add(2, "Ethernet", 100, "front"), {.ports = 8}).empty());
  CHECK(judged(BuiltHost(8).add(2, "Ethernet", 100, "front"), {.ports = 10}).empty());
  CHECK(judged(BuiltHost(4).add(4, "Ethernet", 400, "rail"), {.ports = 8}).empty());
  CHECK(judged(BuiltHost(7).add(1, "InfiniBand", 400, "replacement"), {.ports = 8}).empty());
}

TEST_CASE("an adapter without an RDMA device fails, unless the host has enough or a namespace may own it") {
  BuiltHost host;
  host.bare_adapters = {{"0000:17:00.0", AdapterKind::infiniband, "mlx5_core"}};
  CHECK(judged(host) == Verdicts{"critical no_rdma_device 0000:17:00.0"});
  CHECK(judged(host, {.ports = 2}) == Verdicts{"info no_rdma_device 0000:17:00.0"});
  host.add(1, "InfiniBand", 200, "storage");
  CHECK(judged(host, {.ports = 3}) == Verdicts{"critical no_rdma_device 0000:17:00.0"});
  host.bare_adapters[0].may_be_in_namespace = true;
  CHECK(judged(host) == Verdicts{"info no_rdma_device 0000:17:00.0"});
}

}  // namespace rdmakit::testing
