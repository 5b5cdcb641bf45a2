#include "unit/rules/fabric/scene.hpp"
#include "unit/support/hand_built.hpp"

namespace rdmakit::testing {

namespace {

void replace_host(Scene& scene, PortNumber number) {
  const PortRef vacant = scene.host.peer();
  scene.fabric.pull(scene.host);
  const NodeRef node = scene.builder().add_node(0xfeed);
  scene.builder().edit(node) = {0xfeed, NodeType::ca, "spare mlx5_0"};
  scene.builder().connect(scene.swept(vacant), scene.builder().add_port(node, number));
}

}  // namespace

TEST_CASE("fabric rules: miscabling") {
  check_family<Scene>(
      miscabling_family,
      {
          {"wrong_cable", Severity::warning,
           [](Scene& s) {
             s.builder().connect(s.swept(s.host), s.swept(s.other.peer()));
             s.builder().connect(s.swept(s.other), s.swept(s.host.peer()));
           },
           [](Scene& s) { s.builder().edit(s.swept(s.host).node()).name = "renamed mlx5_0"; }},
          {"node_replaced", Severity::warning, [](Scene& s) { replace_host(s, 1); },
           [](Scene& s) { replace_host(s, 2); }},
      });
}

TEST_CASE("a replaced adapter of the same name is only noted") {
  HandBuilt plan = leaf_with_hosts(2);
  HandBuilt now = leaf_with_hosts(1);
  const NodeRef fresh = now.add_node(999);
  now.edit(fresh).name = "h2";
  now.connect(now.add_port(now.add_node(1), 2), now.add_port(fresh, 1));
  CHECK(digest({now, nullptr, &plan.sweep()}) == Lines{"info miscabled leaf port 2"});
}

}  // namespace rdmakit::testing
