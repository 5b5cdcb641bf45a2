#include "unit/rules/triage/scene.hpp"

namespace rdmakit::testing {
namespace {

void fail_port_of_a1(TriageScene& scene, const char* device) {
  scene.time_out("a1", "a2");
  scene.logs.clues[0].device = "mlx5_0";
  FleetPort port{device};
  port.settings.at(setting_index(port_settings(), "state")) = "down";
  scene.fleet = Fleet{{{.name = "a1", .ports = {port}}}};
}

}  // namespace

TEST_CASE("triage rules: other checks") {
  const std::vector<RuleCase<TriageScene>> cases{
      {"host_fault", Severity::critical, [](TriageScene& s) { fail_port_of_a1(s, "mlx5_0"); },
       [](TriageScene& s) { fail_port_of_a1(s, "mlx5_1"); }},
      {"probe_fault", Severity::critical,
       [](TriageScene& s) {
         s.time_out("a1", "a2");
         s.probe = ProbeResult{"probe", {{"lossy_adapter", "physical", {fleet_place("a2")}, {"a2"}}}};
       },
       [](TriageScene& s) {
         s.time_out("a1", "a2");
         s.probe = ProbeResult{"probe", {{"lossy_adapter", "physical", {fleet_place("b2")}, {"b2"}}}};
       }},
  };
  check_family<TriageScene>(other_checks_family, cases);
}

}  // namespace rdmakit::testing
