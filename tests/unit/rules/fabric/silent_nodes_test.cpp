#include "rules/fabric/silent_nodes.hpp"
#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

namespace {

void silence(Scene& scene, bool is_elsewhere) {
  Gap gap = gap_at(GapKind::silent_neighbor, scene.swept(scene.host.peer()));
  gap.elsewhere = is_elsewhere;
  scene.builder().add_gap(gap);
  scene.select_only(scene.swept(is_elsewhere ? scene.other : scene.host.peer()));
  scene.builder().disconnect(scene.swept(scene.host));
  scene.baseline.reset();
}

}  // namespace

TEST_CASE("fabric rules: silent nodes") {
  check_family<Scene>(
      silent_nodes_family,
      {
          {"silent_switch", Severity::critical, [](Scene& s) { s.fabric.hang(s.fabric.spine(1)); },
           [](Scene& s) { s.fabric.power_off(s.fabric.spine(1)); }},
          {"silent_ports", Severity::critical,
           [](Scene& s) {
             s.hang_host(5);
             s.baseline.reset();
           },
           [](Scene& s) { s.hang_host(5); }},
          {"silent_node", Severity::critical, [](Scene& s) { s.fabric.hang(s.host.node()); },
           [](Scene& s) { s.fabric.pull(s.host); }},
          {"silent_elsewhere", Severity::info, [](Scene& s) { silence(s, true); },
           [](Scene& s) { silence(s, false); }},
      });
}

TEST_CASE("a hung host with eight rails is no switch") {
  Cluster fabric;
  // The last host's ports border on the uplinks, so there the pattern could be either.
  const unsigned host = GENERATE(5U, 11U);
  fabric.hang_host(host);
  const Sweep now = fabric.sweep();
  const Findings found = of_rule({now}, "silent_ports");
  CHECK(fabric.unplanned() == Lines{fmt::format("critical silent_ports leaf0/{}", host + 1)});
  CHECK(found.at(0).member_count() == 8);
  CHECK(is_silent_host(found[0]) == (host == 5));
  CHECK(fabric.planned() == Lines{fmt::format("critical silent_node leaf0/{}", host + 1)});
}

TEST_CASE("a hung spine is a switch, and unrelated hung hosts are not") {
  Cluster fabric({.rails = 1, .leaves_per_rail = 3, .spines = 3});
  SECTION("a spine") {
    fabric.hang(fabric.spine(1));
    CHECK(fabric.unplanned() == Lines{"critical silent_switch leaf0/14"});
    CHECK(fabric.planned() == Lines{"critical silent_switch spine1"});
  }
  SECTION("a host on each leaf") {
    for (const unsigned host : {3U, 19U, 35U}) fabric.hang_host(host);
    CHECK(fabric.unplanned() == Lines{"critical silent_node leaf0/4", "critical silent_node leaf1/8",
                                      "critical silent_node leaf2/12"});
  }
}

TEST_CASE("a cable that is silent at one end and down at the other stays critical") {
  Scene scene;
  const PortRef up = scene.swept(scene.fabric.uplink(1));
  scene.builder().edit(up.peer()).state = PortState::down;
  scene.builder().disconnect(up);
  scene.builder().add_gap(gap_at(GapKind::silent_neighbor, up));
  CHECK(serious(scene.check()) == Lines{"critical silent_node leaf1/13"});
}

}  // namespace rdmakit::testing
