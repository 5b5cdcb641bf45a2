#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: pcie") {
  check_family<HostScene>(
      pcie_family,
      {
          {"pcie_errors", Severity::critical,
           [](HostScene& s) { s.devices[0].pcie_errors = PcieErrors{.fatal = 1}; },
           [](HostScene& s) {
             s.devices[0].pcie_errors = PcieErrors{9000, 2};
           }},
          {"pcie_errors", Severity::warning,
           [](HostScene& s) {
             s.devices[0].pcie_errors = PcieErrors();
             s.remember(60);
             s.devices[0].pcie_errors = PcieErrors{100};
           },
           [](HostScene& s) {
             s.devices[0].pcie_errors = PcieErrors{.fatal = 1};
             s.remember(60);
             s.devices[0].pcie_errors = PcieErrors{99, 0, 1};
           }},
          {"pcie_degraded", Severity::warning, [](HostScene& s) { s.devices[0].pcie_path[0].current = gen4; },
           [](HostScene& s) {
             s.devices[0].pcie_path[0].current = s.devices[0].pcie_path[0].bridge_max = gen4;
           }},
          {"pcie_slot_limit", Severity::info,
           [](HostScene& s) {
             s.devices[0].pcie_path[0].current = s.devices[0].pcie_path[0].bridge_max = gen4;
           },
           [](HostScene& s) { s.devices[0].pcie_path[0].current = gen4; }},
      });
}

TEST_CASE("a PCIe link is held against the lower of its ends") {
  BuiltHost host;
  host.devices[0].pcie_path[0].current = gen4;
  CHECK(judged(host) == Verdicts{"warning pcie_degraded a0"});
  host.devices[0].pcie_path[0].bridge_max = gen4;
  CHECK(judged(host) == Verdicts{"info pcie_slot_limit a0"});
}

TEST_CASE("adapters behind one degraded PCIe link share a finding") {
  BuiltHost host;
  for (HostDevice& device : host.devices) device.pcie_path.push_back({"switch", "root", {32, 4}, gen5, gen5});
  const Findings findings = check_host({host});
  REQUIRE(verdicts_of(findings) == Verdicts{"warning pcie_degraded a0"});
  CHECK(findings[0].member_count() == 2);
}

}  // namespace rdmakit::testing
