#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: lossy path") {
  check_family<Scene>(
      lossy_path_family,
      {
          {"lossy_management", Severity::warning,
           [](Scene& s) { s.sweep().losses = {.sent = 2000, .lost = 100, .agents = 4, .tries = 4}; },
           [](Scene& s) { s.sweep().losses = {.sent = 2000, .lost = 100, .agents = 3, .tries = 4}; }},
      });
}

TEST_CASE("silence is blamed on a lossy path only if the losses can explain it") {
  Cluster fabric;
  fabric.hang(fabric.adapter(4, 2).node());
  fabric.add(fabric.uplink(3), PortCounter::symbol_errors, 700);
  Sweep now = fabric.sweep();
  now.losses = {.sent = 2000, .lost = 400, .agents = 90, .tries = 4};
  CHECK(serious({now}) == Lines{"critical bit_errors leaf3/13", "warning lossy_management -"});
  CHECK(of_rule({now}, "lossy_management")[0].member_count() == 1);
  for (const QueryLosses few : {QueryLosses{2000, 50, 40, 4}, QueryLosses{2000, 400, 2, 4}}) {
    now.losses = few;
    CHECK(serious({now}) == Lines{"critical bit_errors leaf3/13", "critical silent_node leaf2/5"});
  }
}

}  // namespace rdmakit::testing
