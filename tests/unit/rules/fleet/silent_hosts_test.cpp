#include "unit/rules/fleet/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fleet rules: silent hosts") {
  const std::vector<RuleCase<FleetScene>> cases{
      {"no_snapshot", Severity::warning, [](FleetScene& s) { s.silent = {"elm9"}; },
       [](FleetScene& s) { s.hosts.pop_back(); }},
  };
  check_family<FleetScene>(silent_hosts_family, cases);
}

}  // namespace rdmakit::testing
