#include "unit/rules/triage/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("triage rules: timeouts") {
  const std::vector<RuleCase<TriageScene>> cases{
      {"silent_host", Severity::critical,
       [](TriageScene& s) {
         s.time_out("a1", "a2");
         s.time_out("a3", "a2");
       },
       [](TriageScene& s) {
         s.time_out("a2", "a1");
         s.time_out("a2", "a3");
       }},
      {"silent_path", Severity::critical, [](TriageScene& s) { s.time_out("a1", "a2"); },
       [](TriageScene& s) { s.time_out("a1", "a2", flushed); }},
      {"never_connected", Severity::critical,
       [](TriageScene& s) {
         s.time_out("a1", "a2");
         s.say("a1", Sign::never_worked, "", 600);
       },
       [](TriageScene& s) { s.say("a1", Sign::never_worked); }},
  };
  check_family<TriageScene>(timeouts_family, cases);
}

}  // namespace rdmakit::testing
