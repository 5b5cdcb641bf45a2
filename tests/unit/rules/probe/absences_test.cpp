#include "unit/rules/probe/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("probe rules: absences") {
  const std::vector<RuleCase<ProbeScene>> cases{
      {"rank_absent", Severity::info,
       [](ProbeScene& s) {
         s.run.absent = {{3, "gpu3", "never came"}};
       },
       [](ProbeScene& s) { s.run.adapters.resize(30); }},
      {"adapter_unusable", Severity::warning, [](ProbeScene& s) { s.run.adapters[4].network = "InfiniBand"; },
       [](ProbeScene& s) { s.run.adapters[4].mtu = 1024; }},
      {"adapter_unusable", Severity::warning, [](ProbeScene& s) { s.run.adapters.pop_back(); },
       [](ProbeScene& s) { s.run.adapters.back().device = "ibp3s0"; }},
      {"rails_apart", Severity::warning, [](ProbeScene& s) { s.rails_are_apart = true; },
       [](ProbeScene& s) { s.harms[s.host_wire(3, 1)].loss = 1; }},
      {"rails_apart", Severity::info,
       [](ProbeScene& s) {
         s.rails_are_apart = true;
         s.run.may_cross_rails = false;
       },
       [](ProbeScene& s) { s.run.may_cross_rails = false; }},
  };
  check_family<ProbeScene>(absences_family, cases);
}

TEST_CASE("nothing is sent between InfiniBand rails whose LIDs repeat") {
  ProbeScene scene;
  for (ProbedAdapter& adapter : scene.run.adapters) adapter.lid = static_cast<uint16_t>(adapter.rank + 1);
  CHECK(scene.check().at(0).rule->name == "rails_apart");
  CHECK(std::ranges::none_of(scene.run.flows,
                             [&](const ProbeFlow& flow) { return scene.crosses_rails(flow); }));
}

}  // namespace rdmakit::testing
