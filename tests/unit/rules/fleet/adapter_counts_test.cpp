#include "unit/rules/fleet/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fleet rules: adapter counts") {
  const std::vector<RuleCase<FleetScene>> cases{
      {"fewer_adapters", Severity::warning, [](FleetScene& s) { s.hosts[0].ports.pop_back(); },
       [](FleetScene& s) {
         for (size_t host = 0; host < 4; ++host) s.hosts[host].ports.pop_back();
       }},
      {"smaller_type", Severity::info,
       [](FleetScene& s) {
         for (size_t host = 0; host < 4; ++host) s.hosts[host].ports.pop_back();
       },
       [](FleetScene& s) { s.hosts[0].ports.pop_back(); }},
      {"more_adapters", Severity::info, [](FleetScene& s) { s.hosts[0].ports.push_back({"mlx5_9"}); },
       [](FleetScene& s) { s.setting(0, 3, "slot") = "9"; }},
  };
  check_family<FleetScene>(adapter_counts_family, cases);
}

}  // namespace rdmakit::testing
