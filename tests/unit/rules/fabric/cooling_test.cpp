#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: cooling") {
  check_family<Scene>(
      cooling_family,
      {
          {"hot_module", Severity::warning,
           [](Scene& s) { s.readings(s.host).module = {.celsius = 81, .highest_celsius = 80}; },
           [](Scene& s) { s.readings(s.host).module = {.celsius = 80, .highest_celsius = 80}; }},
          {"hot_chip", Severity::warning,
           [](Scene& s) { s.readings(s.fabric.leaf(0)) = {.celsius = 106, .highest_celsius = 105}; },
           [](Scene& s) { s.readings(s.fabric.leaf(0)) = {.celsius = 106}; }},
          {"fan_stopped", Severity::warning,
           [](Scene& s) {
             s.readings(s.fabric.leaf(0)).fan_rpm = {{1, 9000}, {2, 0}};
           },
           [](Scene& s) {
             s.readings(s.fabric.leaf(0)).fan_rpm = {{1, 9000}, {2, 1}};
           }},
      });
}

}  // namespace rdmakit::testing
