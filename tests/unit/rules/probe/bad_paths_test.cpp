#include "unit/rules/probe/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("probe rules: bad paths") {
  const std::vector<RuleCase<ProbeScene>> cases{
      {"lossy_adapter", Severity::critical, [](ProbeScene& s) { s.harms[s.host_wire(3, 1)].loss = 0.02; },
       [](ProbeScene& s) { s.harms[s.uplink(0, 1, 0)].loss = 0.02; }},
      {"lossy_link", Severity::critical, [](ProbeScene& s) { s.harms[s.uplink(0, 1, 0)].loss = 0.02; },
       [](ProbeScene& s) { s.harms[s.host_wire(3, 1) + 1].loss = 0.02; }},
      {"lossy_paths", Severity::critical,
       [](ProbeScene& s) {
         s.harms[s.uplink(0, 1, 0)].loss = 0.02;
         s.can_trace = false;
       },
       [](ProbeScene& s) {
         s.harms[s.host_wire(3, 1)].loss = 0.02;
         s.can_trace = false;
       }},
      {"drops_large", Severity::critical,
       [](ProbeScene& s) { s.harms[s.core_link(1, 0, 1)].drops_large = true; },
       [](ProbeScene& s) { s.harms[s.core_link(1, 0, 1)].loss = 0.5; }},
      {"slow_path", Severity::warning, [](ProbeScene& s) { s.harms[s.uplink(2, 0, 1)].delay = 0.01; },
       [](ProbeScene& s) { s.harms[s.uplink(2, 0, 1)].delay = 0.0005; }},
      {"passing_loss", Severity::info,
       [](ProbeScene& s) {
         s.probe();
         s.run.flows[0].first.value().lost = {30, 30};
         s.run.flows[0].again = FlowTally{{100, 100}};
       },
       [](ProbeScene& s) {
         s.probe();
         s.run.flows[0].first.value().lost = {1, 0};
         s.run.flows[0].again = FlowTally{{100, 100}};
       }},
  };
  check_family<ProbeScene>(bad_paths_family, cases);
}

TEST_CASE("a link is named however its routers answer, and whether it loses, shrinks or delays") {
  for (const bool one_address : {false, true}) {
    for (const SimulatedClos::Harm harm :
         {SimulatedClos::Harm{.loss = 0.05}, {.drops_large = true}, {.delay = 0.02}}) {
      CAPTURE(one_address, harm.loss, harm.drops_large);
      ProbeScene scene;
      scene.routers_have_one_address = one_address;
      const SimulatedClos::Wire wire = scene.uplink(1, 0, 1);
      scene.harms = {{wire, harm}, {wire + 1, harm}};
      const Findings findings = scene.check();
      REQUIRE(findings.size() == 1);
      CHECK((scene.names(findings[0], wire) && findings[0].members.empty() && findings[0].hosts().empty()));
    }
  }
}

TEST_CASE("no host is blamed for what may not be its own") {
  const auto blames_nobody_once = [](ProbeScene& scene) {
    const Findings findings = scene.check();
    CAPTURE(findings.at(0).sentences().evidence, findings.back().sentences().evidence);
    REQUIRE(findings.size() == 1);
    CHECK((findings[0].severity == Severity::critical && findings[0].hosts().empty()));
  };
  SECTION("a link that is dead") {
    ProbeScene scene;
    scene.harms[scene.uplink(1, 0, 1)].loss = 1;
    blames_nobody_once(scene);
  }
  SECTION("the cable of one of two hosts") {
    ProbeScene scene({.hosts = 2, .rails = 1});
    scene.harms[scene.host_wire(0, 0)].loss = 0.1;
    blames_nobody_once(scene);
  }
  SECTION("loss everywhere") {
    ProbeScene scene;
    for (size_t host = 0; host < 16; ++host)
      scene.harms[scene.host_wire(host, 0)].loss = scene.harms[scene.host_wire(host, 1)].loss = 0.05;
    blames_nobody_once(scene);
  }
  SECTION("an uplink on InfiniBand") {
    ProbeScene scene({.hosts = 64, .rails = 1, .hosts_per_leaf = 8, .racks_per_pod = 8});
    for (ProbedAdapter& adapter : scene.run.adapters) adapter.has_many_paths = false;
    scene.can_trace = false;
    scene.harms[scene.uplink(1, 0, 1)].loss = 0.1;
    blames_nobody_once(scene);
  }
}

}  // namespace rdmakit::testing
