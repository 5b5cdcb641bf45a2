#include <algorithm>
#include <functional>

#include "analysis/host/baseline.hpp"
#include "base/humanize.hpp"
#include "model/port_counters.hpp"
#include "rules/grading.hpp"
#include "rules/host/draining.hpp"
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
    .fires = "A counter has stopped at its largest value. It is info unless it counts damage or flaps.",
    .matters = "New errors go unseen until it is cleared.",
    .advice = "Clear the port's counters with ibfabricerr reset, then see whether they rise again.",
    .word = word_stuck_counters,
    .drains = never,
    .needs = Needs::counters,
};

// What a sound link may count for each day since the boot.
constexpr double flaps_a_day = 10;
constexpr double errors_a_day = 1000;

struct SinceBoot {};

/// The cause and advice are those of the counter that rose most.
Sentences word_rises(const Finding& finding) {
  std::vector<std::string> rises;
  rises.reserve(finding.measurements.size());
  for (const Measurement& each : finding.measurements) rises.push_back(count_text(each));
  const Measurement& largest = finding.measurements.front();
  if (finding.detail_if<SinceBoot>() != nullptr) {
    return {
        fmt::format("{} since the boot{}. {}", join(rises, ", "),
                    largest.seconds ? fmt::format(", {} ago", human_duration(Seconds(*largest.seconds))) : "",
                    largest.counter->cause),
        fmt::format("{} After a repair, clear the counters.", largest.counter->advice)};
  }
  const std::string period =
      largest.seconds ? "in the last " + human_duration(Seconds(*largest.seconds)) : "since the last check";
  return {fmt::format("{} {}. {}", join(rises, ", "), period, largest.counter->cause),
          std::string(largest.counter->advice)};
}

constexpr Rule bit_errors_rule{
    .name = "bit_errors",
    .kind = FindingKind::physical,
    .fires =
        "A counter of damaged data or of adapter failures rose since the last check, and is graded like the "
        "fabric's bit_errors. Without an earlier check of this boot, it takes 1,000 errors for each day "
        "since the boot, or 10,000. It drains a host from ten errors, or when they come again.",
    .method =
        "Each rise is graded over the time since its own counter was last read, or over a minute if that is "
        "longer. Links count some errors when they come up, which is why totals need so many. A counter that "
        "has stuck may have done so long ago, so it counts only if the boot is less than a day old, or a run "
        "saw the boot before. An application's errors are only info.",
    .matters = "Damaged packets are sent again, which stalls jobs, and the link may fail outright.",
    .advice = "Follow the finding's advice, which is that of the counter that rose most.",
    .word = word_rises,
    .cause = Cause::damage,
    .drains = is_more_than_stray,
    .drains_if_repeated = true,
    .closing = Closing::after_repair,
};

struct InABond {};

constexpr Rule link_flap_rule{
    .name = "link_flap",
    .kind = FindingKind::flap,
    .fires =
        "A link went down since the last check. It is critical from three times. It is info on a virtual "
        "function, or if all links of the host went down once, or a few times while it boots. Without an "
        "earlier check of this boot, it takes ten times for each day since the boot, or 100. It drains a "
        "host from the second time.",
    .method = "On Ethernet, link-downs come from the interface's carrier_down_count.",
    .matters = "Each time, the connections on the port stall or break.",
    .advice = "If nobody rebooted or replugged either end, reseat or replace the cable.",
    .word =
        [](const Finding& finding) {
          return finding.detail_if<InABond>() != nullptr ? Sentences{link_rises(finding)}
                                                         : word_rises(finding);
        },
    .cause = Cause::damage,
    // A switch that restarts takes the links of all its hosts down once.
    .drains = [](const Finding& finding) { return finding.weight > 1; },
    .drains_if_repeated = true,
    .closing = Closing::after_repair,
};

constexpr Rule discards_rule{
    .name = "discards",
    .kind = FindingKind::discard,
    .fires =
        "With --state: a counter of packets that this port dropped, or of failed requests, rose since the "
        "last check.",
    .matters = "Lost packets are sent again after a timeout, which stalls jobs.",
    .advice = "Follow the finding's advice, which is that of the counter that rose most.",
    .word = word_rises,
    .drains = never,
    .closing = Closing::after_a_while,
};

constexpr Rule retransmissions_rule{
    .name = "retransmissions",
    .kind = FindingKind::discard,
    .fires =
        "With --state: packets were lost on the way or sent again. It is a warning if at least 1,000, and "
        "one in 1,000, were lost between hosts that both ran. Timeouts are only info, since every peer of a "
        "dead process has them.",
    .matters =
        "Jobs stall while packets are sent again. This host only witnesses that, and the cause is elsewhere.",
    .advice = "Look for a host or a link with errors or drops at the same time.",
    .word = word_rises,
    .follows = {Cause::damage, Cause::congestion},
    .stands_alone = true,
    .drains = never,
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
    .drains = never,
    .closing = Closing::after_a_while,
};

/// A stuck counter of traffic, waits or drops is common on a sound port. Others hide a bad cable.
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
    if (tells_of_the_cable(counter.symptom())) finding.severity = Severity::warning;
  }
  if (!finding.measurements.empty()) findings.push_back(std::move(finding));
}

const Rule& rule_for_rise(const CounterInfo& counter) {
  if (counter.blame != Blame::port) return retransmissions_rule;
  const FindingKind kind = kind_of_rise(counter);
  for (const Rule* rule : {&bit_errors_rule, &link_flap_rule, &config_errors_rule}) {
    if (rule->kind == kind) return *rule;
  }
  return discards_rule;
}

/// One finding for each rule and severity. The counter that rose most comes first.
void add_graded_rise(const Rule& rule, Severity severity, Measurement rise, Findings& findings) {
  const auto is_its = [&](const Finding& each) {
    return each.rule == &rule && each.severity == severity && each.ends[0].key() == rise.at.key();
  };
  const auto known = std::ranges::find_if(findings, is_its);
  Finding& finding =
      known != findings.end() ? *known : findings.emplace_back(rule, severity, Places{rise.at});
  finding.weight = std::max(finding.weight, rise.real());
  finding.measurements.push_back(std::move(rise));
  std::ranges::stable_sort(finding.measurements, std::greater(), &Measurement::count);
}

/// From one loss in a thousand, a connection spends most of its time on sending again.
bool is_heavy_loss(uint64_t lost, const BaselineEntry& before, const BaselineEntry& now) {
  constexpr double one_in = 1000;
  constexpr double largest_payload = 4096;
  const double packets = std::max(traffic_between(before.packets, now.packets).value_or(0),
                                  traffic_between(before.bytes, now.bytes).value_or(0) / largest_payload);
  return packets > 0 && static_cast<double>(lost) >= std::max(one_in, packets / one_in);
}

/// Links that all go down together share a cause that is none of their cables. As a host boots, setting up
/// its network does that several times.
bool is_no_flap_of_its_own(const HostFacts& facts, uint64_t downs) {
  const auto went_down = [&](const DataPort& port) {
    const BaselineEntry* then = facts.earlier.find(facts.entry_of(port));
    return then != nullptr &&
           std::ranges::any_of(rises_between(*then, facts.entry_of(port)),
                               [](const ErrorRise& rise) { return rise.info->symptom == Symptom::flap; });
  };
  const bool are_few = downs == 1 || (facts.is_booting() && static_cast<double>(downs) < flaps_a_day);
  return are_few && facts.counted.size() > 1 && std::ranges::all_of(facts.counted, went_down);
}

Severity grade_own_rise(const HostFacts& facts, const Measurement& rise, const BaselineEntry& before,
                        const BaselineEntry& now) {
  const CounterInfo& counter = *rise.counter;
  if (counter.blame != Blame::port)
    return counter.blame == Blame::path && is_heavy_loss(rise.count(), before, now) ? Severity::warning
                                                                                    : Severity::info;
  // A VF's link goes down whenever it is handed over or back. A real flap shows on its adapter.
  if (counter.symptom == Symptom::flap && (now.is_virtual || is_no_flap_of_its_own(facts, rise.count())))
    return Severity::info;
  return grade_between_checks(counter, rise);
}

void add_rises(const HostFacts& facts, const BaselineEntry& before, const BaselineEntry& now,
               Findings& findings) {
  for (const ErrorRise& each : rises_between(before, now)) {
    const Measurement rise{.at = facts.place(now),
                           .name = each.name,
                           .value = each.change.count,
                           .counter = each.info,
                           .is_lower_bound = !each.change.exact(),
                           .seconds = facts.seconds_since(before, each.name)};
    add_graded_rise(rule_for_rise(*each.info), grade_own_rise(facts, rise, before, now), rise, findings);
  }
}

/// Training a link and restarting a switch leave a few counts, so only far more are held against a port.
void add_totals_since_boot(const HostFacts& facts, const BaselineEntry& now, Findings& findings) {
  constexpr double day = 86'400;
  constexpr double most_days = 10;
  const auto uptime = facts.host.uptime_seconds;
  const double days = std::clamp(uptime.value_or(0) / day, 1.0, most_days);
  const BaselineEntry* last_boot = facts.earlier.find_of_any_boot(now);
  Findings own;
  for (const ErrorRise& total : totals_of(now, last_boot)) {
    // A counter may have stuck at any time, unless the boot is known to be recent.
    const bool may_be_old = total.change.stuck && last_boot == nullptr && uptime.value_or(day) >= day;
    const double daily = total.info->symptom == Symptom::flap ? flaps_a_day : errors_a_day;
    const auto count = static_cast<double>(total.change.count);
    if (!tells_of_the_cable(total.info->symptom) || may_be_old || count < daily * days) continue;
    add_graded_rise(rule_for_rise(*total.info),
                    count >= daily * most_days ? Severity::critical : Severity::warning,
                    {.at = facts.place(now),
                     .name = total.name,
                     .value = total.change.count,
                     .counter = total.info,
                     .is_lower_bound = total.change.stuck,
                     .seconds = uptime},
                    own);
  }
  for (Finding& finding : own) finding.detail = SinceBoot();
  append(findings, std::move(own));
}

/// The port's own netdev is judged with its other counters, but a bond stays up while a member flaps.
void add_flaps_in_a_bond(const LinkChange& change, Findings& findings) {
  const Measurements rises = change.rises_of({{EthernetCounter::link_downs}});
  if (rises.empty() || change.link.netdev == change.port.netdev || change.interval.lost_carrier) return;
  const Severity severity = grade_between_checks(describe(PortCounter::link_downed).info, rises[0]);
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
  for (const BaselineEntry& entry : facts.now.entries) {
    if (const BaselineEntry* then = facts.earlier.find(entry)) {
      add_rises(facts, *then, entry, findings);
    } else if (!entry.is_virtual) {
      add_totals_since_boot(facts, entry, findings);
    }
  }
  for (const LinkInterval& interval : facts.link_intervals) add_flaps_in_a_bond({facts, interval}, findings);
  return findings;
}

}  // namespace

const Rule& rule_of_losses() {
  return retransmissions_rule;
}

const HostFamily error_counters_family{{&counter_stuck_rule, &bit_errors_rule, &link_flap_rule,
                                        &discards_rule, &retransmissions_rule, &config_errors_rule},
                                       find_counter_faults};

}  // namespace rdmakit
