#include <tuple>

#include "rules/fabric/counters.hpp"
#include "rules/fabric/lost_link_effects.hpp"

namespace rdmakit {

// Ports that only pass on what another cable has damaged.
namespace {

constexpr Rule damage_elsewhere_rule{
    .name = "damage_elsewhere",
    .kind = FindingKind::physical,
    .fires =
        "A port received packets that an earlier switch had marked as damaged. It is info, and is added to "
        "the worst bit_errors finding if there is one.",
    .matters = "The damage happened on an earlier cable, so this one is not at fault.",
    .advice = "Check the whole fabric to find the cable with receive errors.",
    .word =
        [](const Finding& finding) {
          return word_harmless_counts(finding, "Packets that were damaged on an earlier cable");
        },
    .groups = {without_blame},
    .follows = {Cause::damage},
    .closing = Closing::after_a_while,
};

const Rule* echo_rule_for(PortCounter counter) {
  return describe(counter).info.symptom == Symptom::echo ? &damage_elsewhere_rule : nullptr;
}

Findings find_echoes(const Facts& facts) {
  return judge_counters(facts, echoes_family, {echo_rule_for});
}

}  // namespace

const FabricFamily echoes_family{{&damage_elsewhere_rule}, find_echoes};

void join_echoes(Findings& findings) {
  Finding* worst = nullptr;
  for (Finding& finding : findings) {
    const bool is_source = damages_packets(*finding.rule) || was_damaged(finding);
    if (is_source && (worst == nullptr ||
                      std::tie(finding.severity, finding.weight) > std::tie(worst->severity, worst->weight)))
      worst = &finding;
  }
  if (worst == nullptr) return;
  take_each(findings, [&](Finding& finding) {
    if (finding.rule != &damage_elsewhere_rule || finding.severity > Severity::info) return false;
    worst->nest(std::move(finding), Role::effect);
    return true;
  });
}

}  // namespace rdmakit
