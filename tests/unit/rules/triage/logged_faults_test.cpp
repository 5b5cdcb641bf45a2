#include "unit/rules/triage/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("triage rules: logged faults") {
  const std::vector<RuleCase<TriageScene>> cases{
      {"link_failed", Severity::critical, [](TriageScene& s) { s.say("a2", Sign::link_down); },
       [](TriageScene& s) { s.say("b2", Sign::link_down).is_of_system = true; }},
      {"link_failed", Severity::info,
       [](TriageScene& s) {
         s.say("a2", Sign::link_down, "", -3600);
         s.time_out("a1", "a3");
       },
       [](TriageScene& s) { s.say("a2", Sign::link_up); }},
      {"adapter_failed", Severity::critical, [](TriageScene& s) { s.say("a2", Sign::adapter_dead); },
       [](TriageScene& s) { s.say("a2", Sign::link_down); }},
      {"switch_trap", Severity::info, [](TriageScene& s) { s.say("", Sign::switch_trap); },
       [](TriageScene& s) {
         s.say("", Sign::switch_trap, "", -3600);
         s.time_out("a1", "a3");
       }},
  };
  check_family<TriageScene>(logged_faults_family, cases);
}

}  // namespace rdmakit::testing
