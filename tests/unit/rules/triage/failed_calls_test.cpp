#include "unit/rules/triage/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("triage rules: failed calls") {
  const std::vector<RuleCase<TriageScene>> cases{
      {"request_failed", Severity::critical, [](TriageScene& s) { s.time_out("a1", "a2", local_protection); },
       [](TriageScene& s) {
         s.say("a2", Sign::task_ended);
         s.time_out("a1", "a2", remote_operation);
       }},
      {"setup_failed", Severity::critical,
       [](TriageScene& s) { s.say("a1", Sign::cannot_connect, "Invalid argument"); },
       [](TriageScene& s) { s.say("a1", Sign::warning); }},
  };
  check_family<TriageScene>(failed_calls_family, cases);
}

}  // namespace rdmakit::testing
