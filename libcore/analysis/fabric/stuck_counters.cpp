#include "analysis/fabric/facts.hpp"

namespace rdmakit {
namespace {

/// Reboots fill these up on a sound cable, and no reset keeps them empty for long.
bool fills_with_link_downs(const PortSample& sample, PortCounter counter) {
  const bool is_discard = counter == PortCounter::xmit_discards || counter == PortCounter::inactive_discards;
  return counter == PortCounter::dlid_mapping_errors || counter == PortCounter::looping_errors ||
         (is_discard && sample[PortCounter::link_downed] > 0U);
}

}  // namespace

// A counter that filled up in this interval has raised its own finding. One that was full before hides
// whatever has happened since, which deserves a warning.
FabricFindings find_stuck_counters(const Facts& facts) {
  FabricFindings findings;
  for (const Link& link : facts.links) {
    if (link.near->link_is_down()) continue;
    std::map<FabricRule, FabricFinding> by_rule;
    for (const PortRef end : link.ends()) {
      const PortSample& sample = facts.sweep.sample(end);
      for (const PortSample::Entry& entry : sample.entries()) {
        if (!entry.saturated || !facts.sweep.selected.contains(end) ||
            facts.check.suppressed.contains(entry.key))
          continue;
        const CounterInfo& info = describe(entry.key).info;
        const bool hides_faults = is_fault(info.symptom) && !fills_with_link_downs(sample, entry.key);
        const FabricRule rule = hides_faults ? FabricRule::counter_stuck : FabricRule::traffic_counter_stuck;
        FabricFinding& finding =
            by_rule.try_emplace(rule, rule, Severity::info, facts.place_of(link)).first->second;
        finding.measure(end, std::string(info.name), entry.value, all_ones(info.bits));
        if (hides_faults && facts.change(end, entry.key).value_or(Change()).blind)
          finding.severity = Severity::warning;
      }
    }
    for (auto& [rule, finding] : by_rule) findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace rdmakit
