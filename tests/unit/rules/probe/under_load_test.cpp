#include "unit/rules/probe/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("probe rules: under load") {
  const std::vector<RuleCase<ProbeScene>> cases{
      {"slow_adapter", Severity::warning,
       [](ProbeScene& s) { s.load([](const Transfer& each) { return each.to == 6 ? 200 : 390; }); },
       [](ProbeScene& s) {
         s.load([](const Transfer& each) { return each.to == 6 && !each.is_retest ? 200 : 390; });
       }},
      {"errors_under_load", Severity::warning,
       [](ProbeScene& s) {
         s.run.adapters[2].errors = {{Severity::warning, "symbol_error +20."}};
       },
       [](ProbeScene& s) { s.load([](const Transfer&) { return 390; }); }},
      {"transfer_failed", Severity::critical,
       [](ProbeScene& s) { s.run.transfers = {{.from = 0, .to = 2, .is_corrupt = true}}; },
       [](ProbeScene& s) { s.run.transfers = {{.from = 0, .to = 2}}; }},
  };
  check_family<ProbeScene>(under_load_family, cases);
}

TEST_CASE("a slow adapter's partners are not blamed, whatever the number of hosts") {
  for (size_t hosts = 4; hosts < 10; ++hosts) {
    for (AdapterId slow = 0; slow < hosts; ++slow) {
      CAPTURE(hosts, slow);
      ProbeScene scene({.hosts = hosts, .rails = 1});
      scene.load([slow](const Transfer& each) { return each.from == slow || each.to == slow ? 100 : 390; });
      const Findings findings = scene.check();
      REQUIRE(findings.size() == 1);
      CHECK(findings[0].hosts() == std::vector{scene.run.adapters[slow].host});
    }
  }
}

}  // namespace rdmakit::testing
