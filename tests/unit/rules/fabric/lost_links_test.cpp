#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: lost links") {
  check_family<Scene>(
      lost_links_family,
      {
          {"switch_down", Severity::critical, [](Scene& s) { s.fabric.power_off(s.fabric.spine(1)); },
           [](Scene& s) { s.fabric.pull(s.fabric.uplink(0, 1)); }},
          {"cable_down", Severity::warning, [](Scene& s) { s.fabric.pull(s.host); },
           [](Scene& s) {
             s.fabric.pull(s.host);
             s.baseline = s.fabric.sweep();
           }},
          {"host_down", Severity::warning,
           [](Scene& s) {
             for (unsigned rail = 0; rail < 4; ++rail) s.fabric.pull(s.fabric.adapter(1, rail));
           },
           [](Scene& s) {
             for (unsigned rail = 0; rail < 3; ++rail) s.fabric.pull(s.fabric.adapter(1, rail));
           }},
          {"link_lost_in_sweep", Severity::warning, [](Scene& s) { s.fail(GapKind::link_lost, "", true); },
           [](Scene& s) { s.fail(GapKind::changed, "", true); }},
      });
}

TEST_CASE("switches that lose power together are one finding that names each") {
  Cluster fabric;
  for (const NodeRef node :
       {fabric.leaf(2), fabric.leaf(3), fabric.leaf(4), fabric.spine(1), fabric.spine(2), fabric.spine(3)})
    fabric.power_off(node);
  const Sweep now = fabric.sweep();
  CHECK(fabric.planned() == Lines{"critical switch_down leaf2"});
  Lines named;
  const Findings found = of_rule({now, &fabric.plan}, "switch_down");
  for (const Place& end : found.at(0).ends) named.push_back(end.name());
  CHECK(named == Lines{"leaf2", "leaf3", "leaf4", "spine1", "spine2", "spine3"});
  CHECK(found[0].measured("nodes_cut_off").value == 36U);
}

TEST_CASE("a dead switch does not swallow the damage on one of its cables") {
  Cluster fabric;
  fabric.add(fabric.uplink(1, 2), PortCounter::symbol_errors, 5000);
  fabric.power_off(fabric.spine(2));
  CHECK(fabric.planned() == Lines{"critical bit_errors leaf1/15", "critical switch_down spine2"});
}

TEST_CASE("one rail down is a cable, and all of them a host") {
  Cluster fabric;
  fabric.pull(fabric.adapter(3, 5));
  for (unsigned rail = 0; rail < 8; ++rail) fabric.pull(fabric.adapter(7, rail));
  CHECK(fabric.planned() == Lines{"warning cable_down leaf5/4", "warning host_down leaf0/8"});
}

}  // namespace rdmakit::testing
