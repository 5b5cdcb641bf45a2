#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "analysis/host/baseline.hpp"
#include "base/humanize.hpp"
#include "model/port_counters.hpp"
#include "rules/grading.hpp"
#include "rules/host/families.hpp"
#include "rules/host/link_change.hpp"

namespace rdmakit {

// An adapter's own error counters: those that rose since the last check, and those that can rise no more.
namespace {

Sentences word_stuck_counters(const Finding& finding) {
  std::vector<std::string> stuck;
  stuck.reserve(finding.measurements.size());
  for (const Measurement& each : finding.measurements)
    stuck.push_back(fmt::format("{} ({})", each.name, with_commas(each.count())));
  return {fmt::format("Stuck at the largest value, and no longer counting: {}.", join(stuck, ", "))};
}

constexpr Rule counter_stuck_rule{
    .name = "counter_stuck",
    .kind = FindingKind::saturated,
    .fires = "A counter has stopped at its largest value. It is info unless it counts errors.",
    .matters = "New errors go unseen until it is cleared.",
    .advice = "Clear the port's counters with ibfabricerr reset, then see whether they rise again.",
    .word = word_stuck_counters,
    .needs = Needs::counters,
};

/// The cause and advice are those of the counter that rose most.
Sentences word_rises(const Finding& finding) {
  std::vector<std::string> rises;
  rises.reserve(finding.measurements.size());
  for (const Measurement& each : finding.measurements) rises.push_back(count_text(each));
  const Measurement& largest = finding.measurements.front();
  const std::string period =
      largest.seconds ? "in the last " + human_duration(Seconds(*largest.seconds)) : "since the last check";
  return {fmt::format("{} {}. {}", join(rises, ", "), period, largest.counter->cause),
          std::string(largest.counter->advice)};
}

constexpr Rule bit_errors_rule{
    .name = "bit_errors",
    .kind = FindingKind::physical,
    .fires =
        "With --state: a counter of damaged data or of adapter failures rose since the last check. It is "
        "graded like the fabric's bit_errors.",
    .matters = "Damaged packets are sent again, which stalls jobs, and the link may fail outright.",
    .advice = "Follow the finding's advice, which is that of the counter that rose most.",
    .word = word_rises,
    .closing = Closing::after_repair,
};

struct InABond {};

constexpr Rule link_flap_rule{
    .name = "link_flap",
    .kind = FindingKind::flap,
    .fires =
        "With --state: a link went down since the last check. It is critical from three times, and info on a "
        "virtual function.",
    .matters = "Each time, the connections on the port stall or break.",
    .advice = "If nobody rebooted or replugged either end, reseat or replace the cable.",
    .word =
        [](const Finding& finding) {
          return finding.detail_if<InABond>() != nullptr ? Sentences{link_rises(finding)}
                                                         : word_rises(finding);
        },
    .closing = Closing::after_repair,
};

constexpr Rule discards_rule{
    .name = "discards",
    .kind = FindingKind::discard,
    .fires = "With --state: a counter of dropped packets or failed requests rose since the last check.",
    .matters = "Lost packets are sent again after a timeout, which stalls jobs.",
    .advice = "Follow the finding's advice, which is that of the counter that rose most.",
    .word = word_rises,
    .closing = Closing::after_a_while,
};

constexpr Rule config_errors_rule{
    .name = "config_errors",
    .kind = FindingKind::config,
    .fires =
        "With --state: a counter of packets that violated a setting, such as a partition, rose since the "
        "last check.",
    .matters = "The two ends disagree, so some traffic never arrives.",
    .advice = "Follow the finding's advice, which is that of the counter that rose most.",
    .word = word_rises,
    .closing = Closing::after_a_while,
};

/// A stuck traffic or wait counter is common on a sound port. A stuck fault counter hides new faults.
void add_stuck_counters(const Counters& counters, const Place& place, Findings& findings) {
  Finding finding(counter_stuck_rule, Severity::info, {place});
  for (const Counter& counter : counters) {
    if (!counter.saturated) continue;
    finding.measurements.push_back({.at = place,
                                    .name = counter.name,
                                    .value = counter.value,
                                    .counter = counter.info,
                                    .is_total = true,
                                    .is_lower_bound = true});
    if (is_fault(counter.symptom())) finding.severity = Severity::warning;
  }
  if (!finding.measurements.empty()) findings.push_back(std::move(finding));
}

/// One finding for each rule and severity. The counter that rose most comes first.
void add_rises(const HostFacts& facts, const BaselineEntry& before, const BaselineEntry& now,
               Findings& findings) {
  std::map<std::pair<FindingKind, Severity>, Measurements> sorts;
  for (const ErrorRise& rise : rises_between(before, now)) {
    const FindingKind of_counter = kind_of_rise(*rise.info);
    const FindingKind kind = of_counter == FindingKind::congestion ? FindingKind::discard : of_counter;
    // A VF's link goes down whenever it is handed over or back. A real flap shows on its adapter.
    const bool is_handover = now.is_virtual && kind == FindingKind::flap;
    const Severity severity =
        is_handover ? Severity::info : grade_rise(*rise.info, {rise.change.count, false, facts.seconds});
    sorts[{kind, severity}].push_back({.at = facts.place(now),
                                       .name = rise.name,
                                       .value = rise.change.count,
                                       .counter = rise.info,
                                       .is_lower_bound = !rise.change.exact(),
                                       .seconds = facts.seconds});
  }
  constexpr std::array rules{&bit_errors_rule, &link_flap_rule, &discards_rule, &config_errors_rule};
  for (auto& [sort, rises] : sorts) {
    std::ranges::stable_sort(rises, std::greater(), &Measurement::count);
    Finding& finding = findings.emplace_back(**std::ranges::find(rules, sort.first, &Rule::kind), sort.second,
                                             Places{facts.place(now)});
    finding.weight = rises.front().real();
    finding.measurements = std::move(rises);
  }
}

/// The port's own netdev is judged with its other counters, but a bond stays up while a member flaps.
void add_flaps_in_a_bond(const LinkChange& change, Findings& findings) {
  const Measurements rises = change.rises_of({{EthernetCounter::link_downs}});
  if (rises.empty() || change.link.netdev == change.port.netdev || change.interval.lost_carrier) return;
  const Severity severity =
      grade_rise(describe(PortCounter::link_downed).info, {rises[0].count(), false, change.seconds});
  findings.emplace_back(change.finding(link_flap_rule, severity, rises)).detail = InABond();
}

Findings find_counter_faults(const HostFacts& facts) {
  Findings findings;
  for (const HostDevice* device : facts.devices)
    add_stuck_counters(device->counters, facts.place(*device), findings);
  for (const DataPort& each : facts.ports) {
    if (each.port->active() || !facts.is_optional(*each.device))
      add_stuck_counters(each.port->counters, facts.place(each), findings);
  }
  const EarlierEntries earlier(facts.before, facts.now);
  for (const BaselineEntry& entry : facts.now.entries) {
    if (const BaselineEntry* then = earlier.find(entry)) add_rises(facts, *then, entry, findings);
  }
  for (const LinkInterval& interval : facts.link_intervals) add_flaps_in_a_bond({facts, interval}, findings);
  return findings;
}

}  // namespace

const HostFamily error_counters_family{
    {&counter_stuck_rule, &bit_errors_rule, &link_flap_rule, &discards_rule, &config_errors_rule},
    find_counter_faults};

}  // namespace rdmakit
