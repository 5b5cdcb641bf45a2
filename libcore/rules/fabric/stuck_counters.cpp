#include <algorithm>

#include "rules/fabric/families.hpp"

namespace rdmakit {

// Counters that have stopped at their largest value.
namespace {

Sentences word_stuck(const Finding& finding) {
  std::vector<std::string> stuck;
  stuck.reserve(finding.measurements.size());
  for (const Measurement& each : finding.measurements)
    stuck.push_back(fmt::format("{} at {}", each.name, each.at.text()));
  return {fmt::format("Stuck at its largest value, so new errors go unseen: {}.", join(stuck, ", "))};
}

constexpr Rule counter_stuck_rule{
    .name = "counter_stuck",
    .kind = FindingKind::saturated,
    .fires =
        "An error counter has stopped at its largest value. It is a warning if it was stuck for the whole "
        "interval, and otherwise info.",
    .matters = "New errors on that port go unseen.",
    .advice = "Clear it with 'ibfabricerr reset --saturated --yes', so that it counts again.",
    .word = word_stuck,
    .needs = Needs::counters,
};

Sentences word_stuck_in_use(const Finding& finding) {
  return {fmt::format("A counter that fills up in ordinary use is stuck on {}.",
                      counted(std::max<size_t>(finding.member_count(), 1), "link"))};
}

constexpr Rule traffic_counter_stuck_rule{
    .name = "traffic_counter_stuck",
    .kind = FindingKind::saturated,
    .fires =
        "A counter of traffic, waiting or relay errors has stopped at its largest value, or one of discards "
        "has on a link that has been down. It is info.",
    .matters = "That port's rates cannot be shown, and new events on that counter go unseen.",
    .advice = "Clear it with 'ibfabricerr reset --saturated --yes', so that it counts again.",
    .word = word_stuck_in_use,
    .background = "full counters",
    .groups = {as_background},
    .needs = Needs::counters,
};

/// Reboots fill these up on a sound cable, and no reset keeps them empty for long.
bool fills_with_link_downs(const PortSample& sample, PortCounter counter) {
  const bool is_discard = counter == PortCounter::xmit_discards || counter == PortCounter::inactive_discards;
  return counter == PortCounter::dlid_mapping_errors || counter == PortCounter::looping_errors ||
         (is_discard && sample[PortCounter::link_downed] > 0U);
}

// A counter that filled up in this interval has raised its own finding. One that was full before hides
// whatever has happened since, which deserves a warning.
Findings find_stuck_counters(const Facts& facts) {
  Findings findings;
  for (const Link& link : facts.links) {
    if (link.near->link_is_down()) continue;
    Finding errors(counter_stuck_rule, Severity::info);
    Finding traffic(traffic_counter_stuck_rule, Severity::info);
    for (const PortRef end : link.ends()) {
      const PortSample& sample = facts.sweep.sample(end);
      for (const PortSample::Entry& entry : sample.entries()) {
        if (!entry.saturated || !facts.sweep.selected.contains(end) ||
            facts.evidence.suppressed.contains(entry.key))
          continue;
        const CounterInfo& info = describe(entry.key).info;
        const bool hides_faults = is_fault(info.symptom) && !fills_with_link_downs(sample, entry.key);
        (hides_faults ? errors : traffic)
            .measure(facts.place(end), std::string(info.name), entry.value, all_ones(info.bits));
        if (hides_faults && facts.change(end, entry.key).value_or(Change()).blind)
          errors.severity = Severity::warning;
      }
    }
    for (Finding* finding : {&errors, &traffic}) {
      if (!finding->measurements.empty())
        findings.emplace_back(std::move(*finding)).ends = facts.cable_of(link);
    }
  }
  return findings;
}

}  // namespace

const FabricFamily stuck_counters_family{{&counter_stuck_rule, &traffic_counter_stuck_rule},
                                         find_stuck_counters};

}  // namespace rdmakit
