#include "analysis/plan/planned_cabling.hpp"
#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

namespace {

void plan_whole_fabric(Scene& scene, std::vector<NodeId> known_by_place = {}) {
  scene.plan =
      std::make_shared<PlannedCabling>(PlannedCabling{scene.fabric.sweep(), std::move(known_by_place)});
}

}  // namespace

TEST_CASE("fabric rules: plan remarks") {
  check_family<Scene>(
      plan_remarks_family,
      {
          {"outside_plan", Severity::info,
           [](Scene& s) {
             plan_whole_fabric(s);
             s.builder().connect(s.add_empty_port(), s.builder().add_port(s.builder().add_node(0xfeed), 1));
           },
           [](Scene& s) {
             plan_whole_fabric(s);
             s.add_empty_port();
           }},
          {"known_by_place", Severity::info, [](Scene& s) { plan_whole_fabric(s, {NodeId{1}}); },
           [](Scene& s) { plan_whole_fabric(s); }},
      });
}

}  // namespace rdmakit::testing
