#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: broken routes") {
  check_family<Scene>(broken_routes_family, {
                                                {"route_loop", Severity::critical,
                                                 [](Scene& s) {
                                                   s.route({{s.fabric.leaf(1), s.fabric.uplink(1)},
                                                            {s.fabric.spine(0), s.fabric.uplink(1).peer()}});
                                                 },
                                                 [](Scene& s) {
                                                   s.route({{s.fabric.leaf(1), s.fabric.uplink(1)}});
                                                 }},
                                                {"route_hole", Severity::critical,
                                                 [](Scene& s) {
                                                   s.route({{s.fabric.leaf(1), PortRef()}});
                                                 },
                                                 [](Scene& s) {
                                                   s.route({{s.fabric.leaf(1), s.fabric.uplink(1, 2)}});
                                                 }},
                                                {"route_dead_end", Severity::critical,
                                                 [](Scene& s) {
                                                   s.route({{s.fabric.leaf(0), s.add_empty_port()}});
                                                 },
                                                 [](Scene& s) {
                                                   s.add_empty_port();
                                                   s.route({});
                                                 }},
                                            });
}

}  // namespace rdmakit::testing
