#include "unit/rules/fleet/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fleet rules: drift") {
  const std::vector<RuleCase<FleetScene>> cases{
      {"odd_setting", Severity::warning, [](FleetScene& s) { s.setting(0, 0, "mtu") = "1500"; },
       [](FleetScene& s) { s.setting(0, 0, "mtu").clear(); }},
      {"odd_setting", Severity::info, [](FleetScene& s) { s.setting(0, 0, "mtu") = "9216"; },
       [](FleetScene& s) { s.setting(0, 0, "guid") = "0x1"; }},
      {"split_setting", Severity::warning,
       [](FleetScene& s) {
         for (size_t host = 0; host < 3; ++host) s.setting(host, 0, "mtu") = "1500";
       },
       [](FleetScene& s) {
         for (size_t host = 0; host < 2; ++host) s.setting(host, 0, "mtu") = "1500";
       }},
  };
  check_family<FleetScene>(drift_family, cases);
}

}  // namespace rdmakit::testing
