#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: port rates") {
  check_family<HostScene>(port_rates_family,
                          {
                              {"slow_port", Severity::critical, [](HostScene& s) { s.expected.gbps = 800; },
                               [](HostScene& s) { s.expected.gbps = 400; }},
                              {"slower_than_peers", Severity::warning,
                               [](HostScene& s) { s.add(1, "InfiniBand", 200, "fabric"); },
                               [](HostScene& s) { s.add(1, "InfiniBand", 200, "storage"); }},
                              {"front_end", Severity::info,
                               [](HostScene& s) {
                                 s.add(1, "Ethernet", 100, "front");
                                 s.expected.gbps = 400;
                               },
                               [](HostScene& s) {
                                 s.add(1, "InfiniBand", 100, "front");
                                 s.expected.gbps = 400;
                               }},
                              {"rate_unknown", Severity::warning,
                               [](HostScene& s) {
                                 s.port(0).reported_rate.reset();
                                 s.expected.gbps = 400;
                               },
                               [](HostScene& s) { s.port(0).reported_rate.reset(); }},
                          });
}

TEST_CASE("a slow Ethernet port is the front end, unless its own model does better") {
  BuiltHost host(0);
  host.add(2, "Ethernet", 400, "rail").add(1, "Ethernet", 100, "front");
  CHECK(judged(host).empty());
  CHECK(judged(host, {.gbps = 400}) == Verdicts{"info front_end a2/1"});
  CHECK(judged(host, {.gbps = 800}).back() == "critical slow_port a2/1");
  host.port(1).reported_rate = PortRate{200};
  CHECK(judged(host, {.gbps = 400}) == Verdicts{"critical slow_port a1/1", "info front_end a2/1"});
  CHECK(judged(host) == Verdicts{"warning slower_than_peers a1/1"});
}

TEST_CASE("a rate that the driver may have made up fails nothing") {
  BuiltHost host;
  host.port(0).reported_rate = PortRate{100};
  host.port(0).rate_trust = RateTrust::unconfirmed;
  CHECK(judged(host, {.ports = 2, .gbps = 100}).empty());
  CHECK(judged(host, {.ports = 2, .gbps = 400}) == Verdicts{"info rate_unknown a0/1"});
  host.port(0).reported_rate.reset();
  host.port(0).rate_trust = RateTrust::exact;
  CHECK(judged(host, {.gbps = 400}) == Verdicts{"warning rate_unknown a0/1"});
}

}  // namespace rdmakit::testing
