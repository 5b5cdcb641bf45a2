#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: adapter firmware") {
  check_family<HostScene>(
      adapter_firmware_family,
      {
          {"firmware_unexpected", Severity::critical, [](HostScene& s) { s.expected.firmware = {"28.2"}; },
           [](HostScene& s) { s.expected.firmware = {"28.*"}; }},
          {"firmware_mismatch", Severity::warning, [](HostScene& s) { s.devices[0].firmware = "28.0"; },
           [](HostScene& s) { s.add(1, "Ethernet", 100, "front").devices[3].firmware = "28.0"; }},
      });
}

TEST_CASE("firmware is compared within a model") {
  BuiltHost host;
  host.add(1, "Ethernet", 100, "front").devices[2].firmware = "22.5";
  CHECK(judged(host).empty());
  CHECK(judged(host, {.firmware = {"28.*", "22.5"}}).empty());
  host.devices[1].firmware = "28.2";
  CHECK(judged(host) == Verdicts{"warning firmware_mismatch a0"});
  CHECK(judged(host, {.firmware = {"28.1"}}) ==
        Verdicts{"critical firmware_unexpected a1", "info firmware_unexpected a2"});
}

}  // namespace rdmakit::testing
