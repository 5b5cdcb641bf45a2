#include "unit/rules/fabric/scene.hpp"
#include "unit/support/hand_built.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: echoes") {
  check_family<Scene>(echoes_family, {
                                         {"damage_elsewhere", Severity::info,
                                          [](Scene& s) { s.raise(PortCounter::rcv_remote_physical_errors); },
                                          [](Scene& s) { s.raise(PortCounter::rcv_errors); }},
                                     });
}

TEST_CASE("an echo blames no cable") {
  HandBuilt now = leaf_with_hosts(3);
  now.counters(103, 1).set(PortCounter::rcv_remote_physical_errors, 9);
  CHECK(digest({now}) == Lines{"info physical -"});
}

}  // namespace rdmakit::testing
