#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

namespace {

Outcomes with_mtus(const std::vector<unsigned>& mtus) {
  HostScene scene;
  scene.add(static_cast<unsigned>(mtus.size()), "Ethernet", 100, "fabric").devices.resize(mtus.size());
  scene.on_ethernet();
  for (size_t index = 0; index < mtus.size(); ++index) scene.port(index).ethernet = Ethernet{mtus[index]};
  return outcomes_of(scene.check());
}

}  // namespace

TEST_CASE("host rules: ethernet settings") {
  check_family<HostScene>(
      ethernet_settings_family,
      {
          {"mtu_mismatch", Severity::warning, [](HostScene& s) { s.on_ethernet().ethernet().mtu = 1500; },
           [](HostScene& s) {
             s.on_ethernet().ethernet().mtu = 1500;
             s.devices[0].model = "storage";
           }},
          {"pfc_mismatch", Severity::warning,
           [](HostScene& s) { s.on_ethernet().ethernet().links[0].pfc = 0; },
           [](HostScene& s) { s.on_ethernet().ethernet().links[0].pfc.reset(); }},
      });
}

TEST_CASE("an MTU is a fault only on a port that is alone in having less") {
  CHECK(with_mtus({9000, 9000}).empty());
  CHECK(with_mtus({9000, 9000, 1500}) == Outcomes{"warning mtu_mismatch"});
  CHECK(with_mtus({9000, 1500}) == Outcomes{"info mtu_mismatch"});
  CHECK(with_mtus({1500, 1500, 9000}) == Outcomes{"info mtu_mismatch"});
  CHECK(with_mtus({9000, 9000, 9000, 1500, 1500}) == Outcomes(2, "info mtu_mismatch"));
}

}  // namespace rdmakit::testing
