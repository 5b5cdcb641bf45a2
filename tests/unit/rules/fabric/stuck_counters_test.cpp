#include "unit/rules/fabric/scene.hpp"
#include "unit/support/hand_built.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: stuck counters") {
  check_family<Scene>(
      stuck_counters_family,
      {
          {"counter_stuck", Severity::info,
           [](Scene& s) { s.sweep().sample(s.swept(s.host)).set(PortCounter::symbol_errors, 65'535, true); },
           [](Scene& s) { s.sweep().sample(s.swept(s.host)).set(PortCounter::symbol_errors, 65'534); }},
          {"traffic_counter_stuck", Severity::info,
           [](Scene& s) { s.sweep().sample(s.swept(s.host)).set(PortCounter::xmit_wait, 0xffff'ffff, true); },
           [](Scene& s) { s.sweep().sample(s.swept(s.host)).set(PortCounter::xmit_wait, 0xffff'ffff); }},
      });
}

TEST_CASE("a clear hides no errors, and a counter that was already full is a warning") {
  HandBuilt before = leaf_with_hosts(2);
  HandBuilt now = leaf_with_hosts(2, WallTime() + 1s);
  before.counters(1, 1).set(PortCounter::rcv_errors, 50);
  now.counters(1, 1).set(PortCounter::rcv_errors, 2);
  for (HandBuilt* fabric : {&before, &now}) fabric->counters(1, 2).set(PortCounter::link_downed, 255, true);
  CHECK(digest({now, &before.sweep()}) ==
        Lines{"warning physical leaf port 1", "warning saturated leaf port 2"});
  CHECK_THAT(first_evidence({now, &before.sweep()}), Says("+2 or more"));
}

}  // namespace rdmakit::testing
