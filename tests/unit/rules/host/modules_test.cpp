#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: modules") {
  check_family<HostScene>(
      modules_family,
      {
          {"weak_light", Severity::warning,
           [](HostScene& s) {
             s.on_ethernet().ethernet().links[0].module = Module{.received = {{-1, -10}, AlarmLimits{-9, 4}}};
           },
           [](HostScene& s) {
             s.on_ethernet().ethernet().links[0].module =
                 Module{.received = {{-9, dark_dbm}, AlarmLimits{-9, 4}}};
           }},
          {"strong_light", Severity::warning,
           [](HostScene& s) {
             s.on_ethernet().ethernet().links[0].module = Module{.received = {{5, 0}, AlarmLimits{-9, 4}}};
           },
           [](HostScene& s) {
             s.on_ethernet().ethernet().links[0].module = Module{.received = {{4, 0}, AlarmLimits{-9, 4}}};
           }},
          {"hot_module", Severity::warning,
           [](HostScene& s) {
             s.on_ethernet().ethernet().links[0].module = Module{.celsius = 76, .highest_celsius = 75};
           },
           [](HostScene& s) { s.on_ethernet().ethernet().links[0].module = Module{.celsius = 76}; }},
      });
}

}  // namespace rdmakit::testing
