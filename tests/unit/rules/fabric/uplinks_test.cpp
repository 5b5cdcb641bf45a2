#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: uplinks") {
  check_family<Scene>(uplinks_family, {
                                          {"uplinks", Severity::info,
                                           [](Scene& s) {
                                             s.fabric.pull(s.fabric.uplink(1));
                                             s.baseline.reset();
                                           },
                                           [](Scene& s) {
                                             s.fabric.power_off(s.fabric.spine(0));
                                             s.baseline.reset();
                                           }},
                                      });
}

}  // namespace rdmakit::testing
