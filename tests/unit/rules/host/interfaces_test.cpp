#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: interfaces") {
  check_family<HostScene>(interfaces_family,
                          {
                              {"bond_degraded", Severity::warning,
                               [](HostScene& s) {
                                 s.port(0).bond = {"bond0", {{"eth0", true}, {"eth1", false}}};
                               },
                               [](HostScene& s) {
                                 s.port(0).bond = {"bond0", {{"eth0", true}, {"eth1"}}};
                               }},
                              {"ipoib_down", Severity::warning,
                               [](HostScene& s) {
                                 s.port(0).ipoib = InterfaceState{true, false};
                                 s.port(1).ipoib = InterfaceState{true, true};
                               },
                               [](HostScene& s) {
                                 s.port(0).ipoib = s.port(1).ipoib = InterfaceState{true, false};
                               }},
                          });
}

TEST_CASE("a bond needs each member to have its link and to be in the aggregator") {
  BuiltHost host;
  const auto with = [&](const Bond& bond) {
    host.port(0).bond = host.port(1).bond = bond;
    return judged(host);
  };
  const Verdicts degraded{"warning bond_degraded a0/1"};
  CHECK(with({"bond0", {{"eth0", true, 1}, {"eth1", true, 1}}, 1, 2}).empty());
  CHECK(with({"bond0", {{"eth0", true}, {"eth1", false}}}) == degraded);
  CHECK(with({"bond0", {{"eth0", true, 1}, {"eth1", true, 2}}, 1}) == degraded);
  CHECK(with({"bond0", {{"eth0", true}, {"eth1", true}}, 1, 1}) == degraded);
  CHECK(with({"bond0", {{"eth0", true}}}) == Verdicts{"info bond_degraded a0/1"});
}

TEST_CASE("an IPoIB interface that is down matters only among others that are up") {
  BuiltHost host;
  host.port(0).ipoib = host.port(1).ipoib = InterfaceState{true, false};
  CHECK(judged(host).empty());
  host.port(1).ipoib = InterfaceState{true, true};
  CHECK(judged(host) == Verdicts{"warning ipoib_down a0/1"});
  host.port(0).ipoib = InterfaceState{false, false};
  CHECK(judged(host) == Verdicts{"info ipoib_down a0/1"});
}

}  // namespace rdmakit::testing
