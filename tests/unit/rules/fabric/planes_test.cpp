#include "unit/rules/fabric/built_scene.hpp"

namespace rdmakit::testing {
namespace {

/// One switch with three hosts.
struct PlaneScene : BuiltScene {
  static constexpr LinkRate one_lane{1, LinkSpeed::xdr};

  void build(PortNumber planes = 4) {
    for (unsigned host = 0; host < 3; ++host)
      hosts.push_back(add(NodeType::ca, fmt::format("gpu{} mlx5_0", host)));
    for (PortNumber plane = 1; plane <= planes; ++plane) {
      chips.push_back(add(NodeType::switch_, fmt::format("MF0;leaf:Q3400_RA/U{}", plane)));
      for (PortNumber port = 1; port <= 3; ++port)
        cable(chips.back(), port, hosts[port - 1], plane, one_lane);
    }
  }

  void unplug(PortNumber plane) {
    const PortRef port = chips.at(plane - 1).port(1);
    builder.disconnect(port);
    builder.edit(port).state = builder.edit(hosts[0].port(plane)).state = PortState::down;
  }

  std::vector<NodeRef> hosts;
  std::vector<NodeRef> chips;
};

}  // namespace

TEST_CASE("fabric rules: planes") {
  check_family<PlaneScene>(planes_family,
                           {
                               {"missing_plane", Severity::warning,
                                [](PlaneScene& s) {
                                  s.build();
                                  s.unplug(2);
                                },
                                [](PlaneScene& s) {
                                  s.build();
                                  for (PortNumber plane = 1; plane <= 4; ++plane) s.unplug(plane);
                                }},
                               {"unequal_planes", Severity::warning,
                                [](PlaneScene& s) {
                                  s.build();
                                  s.cable(s.chips[2], 1, s.hosts[0], 3, {1, LinkSpeed::ndr});
                                },
                                [](PlaneScene& s) {
                                  s.build();
                                  for (PortNumber plane = 1; plane <= 4; ++plane)
                                    s.cable(s.chips[plane - 1], 1, s.hosts[0], plane, {1, LinkSpeed::ndr});
                                }},
                               {"crossed_planes", Severity::warning,
                                [](PlaneScene& s) {
                                  s.build();
                                  s.cable(s.chips[0], 1, s.hosts[0], 2, PlaneScene::one_lane);
                                  s.cable(s.chips[1], 1, s.hosts[0], 1, PlaneScene::one_lane);
                                },
                                [](PlaneScene& s) {
                                  s.build();
                                  for (PortNumber plane = 1; plane <= 4; ++plane)
                                    s.cable(s.chips[plane - 1], 9, s.hosts[0], plane, PlaneScene::one_lane);
                                }},
                               {"missing_chip", Severity::warning, [](PlaneScene& s) { s.build(3); },
                                [](PlaneScene& s) {
                                  s.build();
                                  s.unplug(4);
                                }},
                           });
}

}  // namespace rdmakit::testing
