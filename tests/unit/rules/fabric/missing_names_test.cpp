#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: missing names") {
  check_family<Scene>(missing_names_family,
                      {
                          {"node_not_found", Severity::warning,
                           [](Scene& s) { s.builder().add_gap({.kind = GapKind::not_found, .name = "h99"}); },
                           [](Scene& s) {
                             s.builder().add_gap({.kind = GapKind::not_found, .name = "h99"});
                             s.sweep().whole = false;
                           }},
                          {"no_link", Severity::warning, [](Scene& s) { s.select_only(s.add_empty_port()); },
                           [](Scene& s) { s.add_empty_port(); }},
                      });
}

TEST_CASE("a missing name joins the lost link of its own node, or else stays a finding") {
  Scene scene;
  for (const unsigned host : {1U, 2U}) {
    for (unsigned rail = 0; rail < 4; ++rail) scene.fabric.pull(scene.fabric.adapter(host, rail));
  }
  for (const char* name : {"h2", "h99"}) scene.builder().add_gap({.kind = GapKind::not_found, .name = name});
  Lines names;
  for (const Finding& finding : scene.check()) {
    if (finding.severity > Severity::info)
      names.push_back(fmt::format("{} {}: {}", finding.rule->name, finding.hosts().at(0),
                                  finding.measured("nodes_not_found").at.name()));
  }
  CHECK(names == Lines{"host_down h1: ", "host_down h2: h2", "node_not_found h99: "});
}

}  // namespace rdmakit::testing
