#include "unit/rules/fleet/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fleet rules: heard cables") {
  const std::vector<RuleCase<FleetScene>> cases{
      {"rail", Severity::warning,
       [](FleetScene& s) { std::swap(s.hosts[0].ports[0].neighbours, s.hosts[0].ports[1].neighbours); },
       [](FleetScene& s) { s.hosts[0].ports[0].neighbours.clear(); }},
      {"wrong_cable", Severity::warning, [](FleetScene& s) { s.plan_cable("leaf0", "swp7"); },
       [](FleetScene& s) { s.plan_cable("LEAF0", "Port 0"); }},
      {"slower_than_planned", Severity::warning, [](FleetScene& s) { s.plan_cable("leaf0", "swp0", "800G"); },
       [](FleetScene& s) { s.plan_cable("leaf0", "swp0", "200G"); }},
  };
  check_family<FleetScene>(heard_cables_family, cases);
}

}  // namespace rdmakit::testing
