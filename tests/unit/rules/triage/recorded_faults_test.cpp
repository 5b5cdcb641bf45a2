#include "model/fabric/places.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "unit/rules/triage/scene.hpp"

namespace rdmakit::testing {
namespace {

void flap_link_of_a2(TriageScene& scene, std::chrono::seconds when) {
  scene.time_out("a1", "a2");
  SweepBuilder builder;
  const NodeRef node = builder.add_node(2);
  builder.edit(node) = {.guid = 2, .type = NodeType::ca, .name = "a2 mlx5_0"};
  const Places ends{FabricPlaces().place(builder.add_port(node, 1))};
  const WallTime seen = TriageScene::start + when;
  scene.fabric = FabricPast{.places = std::move(builder).finish(),
                            .troubles = {{.ends = ends,
                                          .places = ends,
                                          .since = seen,
                                          .until = seen,
                                          .blows = {{seen - std::chrono::minutes(1), seen}}}}};
}

}  // namespace

TEST_CASE("triage rules: recorded faults") {
  const std::vector<RuleCase<TriageScene>> cases{
      {"fabric_fault", Severity::critical,
       [](TriageScene& s) { flap_link_of_a2(s, std::chrono::seconds(20)); },
       [](TriageScene& s) { flap_link_of_a2(s, std::chrono::minutes(-20)); }},
  };
  check_family<TriageScene>(recorded_faults_family, cases);
}

}  // namespace rdmakit::testing
