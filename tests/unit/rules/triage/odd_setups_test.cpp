#include "unit/rules/triage/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("triage rules: odd set-ups") {
  const std::vector<RuleCase<TriageScene>> cases{
      {"lacks_adapter", Severity::critical,
       [](TriageScene& s) {
         s.say("a1", Sign::adapters, "[0]x:1/IB [1]y:1/IB");
         s.say("a2", Sign::adapters, "[0]x:1/IB");
       },
       [](TriageScene& s) {
         s.say("a1", Sign::adapters, "[0]={[0] x:1/IB, [1] y:1/IB}");
         s.say("a2", Sign::adapters, "[0]v:1/IB [1]w:1/IB [2]w_dma:1/IB");
       }},
      {"tcp_fallback", Severity::critical, [](TriageScene& s) { s.say("a1", Sign::network, "Socket"); },
       [](TriageScene& s) {
         s.say("a1", Sign::network, "Socket");
         s.nodes.resize(1);
       }},
      {"gpudirect_off", Severity::info, [](TriageScene& s) { s.say("a1", Sign::no_gpudirect); },
       [](TriageScene& s) { s.say("a1", Sign::network, "IB"); }},
  };
  check_family<TriageScene>(odd_setups_family, cases);
}

}  // namespace rdmakit::testing
