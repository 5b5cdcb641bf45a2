#include "unit/rules/triage/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("triage rules: endings") {
  const std::vector<RuleCase<TriageScene>> cases{
      {"ended_first", Severity::warning,
       [](TriageScene& s) {
         s.say("a2", Sign::task_ended);
         s.time_out("a1", "a2");
       },
       [](TriageScene& s) {
         s.time_out("a1", "a2");
         s.say("a1", Sign::task_ended, "", 31);
       }},
      {"gpu_failed", Severity::critical, [](TriageScene& s) { s.say("a2", Sign::gpu_failed); },
       [](TriageScene& s) { s.say("a2", Sign::crash); }},
      {"node_failed", Severity::critical, [](TriageScene& s) { s.say("a2", Sign::node_failed); },
       [](TriageScene& s) { s.say("a2", Sign::cancelled); }},
  };
  check_family<TriageScene>(endings_family, cases);
}

}  // namespace rdmakit::testing
