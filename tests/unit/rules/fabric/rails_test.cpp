#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

namespace {

void number_adapters(Scene& scene, unsigned host, const std::array<unsigned, 4>& numbers) {
  for (unsigned rail = 0; rail < numbers.size(); ++rail)
    scene.builder().edit(scene.swept(scene.fabric.adapter(host, rail)).node()).name =
        fmt::format("h{} mlx5_{}", host, numbers.at(rail));
  scene.baseline.reset();
}

}  // namespace

TEST_CASE("fabric rules: rails") {
  check_family<Scene>(rails_family, {
                                        {"rail", Severity::warning,
                                         [](Scene& s) {
                                           number_adapters(s, 1, {1, 0, 2, 3});
                                         },
                                         [](Scene& s) {
                                           number_adapters(s, 1, {4, 5, 6, 7});
                                         }},
                                    });
}

TEST_CASE("hosts that number their adapters at random are never warned of") {
  const Sweep sweep = AgedFabric({.hosts_per_leaf = GENERATE(6U, 8U)}).sweep();
  std::mt19937 random(1);
  size_t warnings = 0;
  for (int round = 0; round < 1000; ++round) {
    SweepBuilder builder(sweep);
    std::map<std::string, std::vector<unsigned>> unused;
    for (const NodeRef node : builder.topology().nodes()) {
      if (node->is_switch()) continue;
      const std::string host(NodeName(node->name).host);
      auto& numbers = unused.try_emplace(host, std::vector<unsigned>{0, 1, 2, 3}).first->second;
      std::swap(numbers[random() % numbers.size()], numbers.back());
      builder.edit(node).name = fmt::format("{} mlx5_{}", host, numbers.back());
      numbers.pop_back();
    }
    warnings += serious({std::move(builder).finish()}).size();
  }
  CHECK(warnings == 0);
}

TEST_CASE("several hosts with swapped cables do not hide each other") {
  Scene scene;
  number_adapters(scene, 1, {1, 0, 2, 3});
  number_adapters(scene, 2, {0, 1, 3, 2});
  number_adapters(scene, 3, {2, 1, 0, 3});
  CHECK(std::ranges::count_if(scene.check(), [](const Finding& each) {
          return each.rule->name == "rail" && each.severity == Severity::warning;
        }) == 3);
}

}  // namespace rdmakit::testing
