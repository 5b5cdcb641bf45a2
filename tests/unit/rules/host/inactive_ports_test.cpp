#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: inactive ports") {
  check_family<HostScene>(
      inactive_ports_family,
      {
          {"port_down", Severity::critical, [](HostScene& s) { s.take_down(0); },
           [](HostScene& s) { s.take_down(0).devices[0].function = PciFunction::virtual_function; }},
          {"port_disabled", Severity::critical,
           [](HostScene& s) { s.take_down(0).port(0).physical_state_code = 3; },
           [](HostScene& s) { s.on_ethernet().take_down(0).port(0).physical_state_code = 3; }},
          {"no_subnet_manager", Severity::critical, [](HostScene& s) { s.port(0).state_code = 2; },
           [](HostScene& s) { s.port(0).state_code = 5; }},
      });
}

TEST_CASE("an inactive port is diagnosed by its states, unless it carries no data") {
  BuiltHost host;
  CHECK(judged(host).empty());
  CHECK(judged(host.take_down(0)) == Verdicts{"critical port_down a0/1"});
  host.port(0).physical_state_code = 3;
  CHECK(judged(host) == Verdicts{"critical port_disabled a0/1"});
  host.port(0).link_layer = "Ethernet";
  CHECK(judged(host) == Verdicts{"info port_down a0/1"});
  host.port(0).had_link = true;
  CHECK(judged(host) == Verdicts{"critical port_down a0/1"});
  host.port(0).state_code = 2;
  CHECK(judged(host) == Verdicts{"critical no_subnet_manager a0/1"});
  host.port(0).state_code.reset();
  CHECK(judged(host) == Verdicts{"critical port_silent a0/1"});
  host.port(0).role = PortRole::management;
  CHECK(judged(host).empty());
}

TEST_CASE("an idle VF is no fault, unless it is a guest's") {
  BuiltHost host;
  host.take_down(1).devices[1].function = PciFunction::virtual_function;
  CHECK(judged(host).empty());
  host.devices[1].in_guest = true;
  CHECK(judged(host) == Verdicts{"critical port_down a1/1"});
}

TEST_CASE("a port that is down is spare only if no lesser one is counted in its place") {
  CHECK(judged(BuiltHost(3).take_down(2), {.ports = 2}) == Verdicts{"info port_down a2/1"});
  CHECK(judged(BuiltHost(2).add(2, "Ethernet", 100, "front").take_down(0), {.ports = 2}) ==
        Verdicts{"critical port_down a0/1"});
  CHECK(judged(BuiltHost(2).add(1, "InfiniBand", 200, "storage").take_down(0), {.ports = 2}) ==
        Verdicts{"critical port_down a0/1"});
  CHECK(judged(BuiltHost(1).add(2, "Ethernet", 100, "front").take_down(2), {.ports = 2}) ==
        Verdicts{"info port_down a2/1"});
  CHECK(judged(BuiltHost(1).add(4, "Ethernet", 200, "rail").take_down(2), {.ports = 4}) ==
        Verdicts{"critical too_few_ports", "critical port_down a2/1"});
  CHECK(judged(BuiltHost(1).add(4, "Ethernet", 200, "rail").take_down(0), {.ports = 4}) ==
        Verdicts{"info port_down a0/1"});
}

}  // namespace rdmakit::testing
