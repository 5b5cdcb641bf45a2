#pragma once

#include <set>

#include "check/finding.hpp"
#include "unit/catch.hpp"

namespace rdmakit::testing {

/// What makes a rule fire, and what comes close and must not.
template <class Scene>
struct RuleCase {
  std::string_view rule;
  Severity severity;
  void (*fault)(Scene&);
  void (*near_miss)(Scene&);
};

/// Plays each case on a fresh scene, through the check that the commands use. Every rule of the family must
/// have one.
template <class Scene, class Family>
void check_family(const Family& family, const std::vector<RuleCase<Scene>>& cases) {
  std::set<std::string_view> untested;
  for (const Rule* rule : family.rules) {
    untested.insert(rule->name);
    CHECK((rule->fires.ends_with('.') && rule->matters.ends_with('.') && rule->advice.ends_with('.')));
  }
  for (const RuleCase<Scene>& each : cases) {
    CAPTURE(each.rule);
    untested.erase(each.rule);
    const auto severities_after = [&](void (*edit)(Scene&)) {
      Scene scene;
      edit(scene);
      std::set<Severity> severities;
      for (const Finding& finding : scene.check()) {
        const auto [evidence, advice] = finding.sentences();
        CHECK((evidence.ends_with('.') && advice.ends_with('.')));
        if (finding.rule->name == each.rule) severities.insert(finding.severity);
      }
      return severities;
    };
    CHECK(severities_after(each.fault) == std::set{each.severity});
    CHECK(severities_after(each.near_miss).empty());
  }
  CAPTURE(untested);
  CHECK(untested.empty());
}

}  // namespace rdmakit::testing
