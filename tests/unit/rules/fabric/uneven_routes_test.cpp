#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: uneven routes") {
  check_family<Scene>(
      uneven_routes_family,
      {
          {"route_detour", Severity::warning,
           [](Scene& s) {
             s.route({{s.fabric.leaf(1), s.fabric.uplink(1, 0)},
                      {s.fabric.spine(0), s.fabric.uplink(2, 0).peer()},
                      {s.fabric.leaf(2), s.fabric.uplink(2, 1)}});
           },
           [](Scene& s) {
             s.route({{s.fabric.leaf(1), s.fabric.uplink(1, 0)}, {s.fabric.leaf(2), s.fabric.uplink(2, 1)}});
           }},
          {"route_imbalance", Severity::warning, [](Scene& s) { s.route({}, true); },
           [](Scene& s) {
             s.route({{s.fabric.leaf(1), s.fabric.uplink(1, 0)}});
           }},
      });
}

}  // namespace rdmakit::testing
