#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/fabric/check.hpp"
#include "analysis/fabric/counter_rises.hpp"
#include "analysis/fabric/naming.hpp"
#include "analysis/fabric/switch_wide.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

using Rises = std::vector<CounterRise>;

constexpr size_t most_congested_shown = 3;

enum class Standing { within_threshold, background, fault };

Standing standing_of(const CounterRise& rise, const Threshold& threshold) {
  const auto beyond = [](bool exceeded) { return exceeded ? Standing::fault : Standing::within_threshold; };
  if (threshold.per_second && rise.per_second()) return beyond(*rise.per_second() > *threshold.per_second);
  if (threshold.count) return beyond(rise.count > *threshold.count);
  // A rate cannot be applied to a total of unknown age.
  return rise.grade() > Severity::info && !threshold.per_second ? Standing::fault : Standing::background;
}

bool is_critical(const CounterRise& rise) {
  return rise.grade() == Severity::critical;
}

/// Each counted error took at least one wrong bit, so this is a lower bound.
std::optional<double> bit_error_rate(const Rises& rises) {
  double worst = 0;
  for (const CounterRise& rise : rises) {
    if (rise.counter == PortCounter::symbol_errors || rise.counter == PortCounter::rcv_errors) {
      worst = std::max(worst, rise.per_second().value_or(0));
    }
  }
  const auto rate = link_of(rises[0].port).rate();
  if (worst == 0 || !rate) return std::nullopt;
  return worst / (rate->width * lane_rate(rate->speed).signalling * 1e9);
}

/// What one end counted, with the direction of the traffic that suffered.
std::string end_evidence(const Rises& rises) {
  PortRef port = rises[0].port;
  std::vector<std::string> counts;
  for (const CounterRise& rise : rises) counts.push_back(rise.text());
  if (const auto ber = bit_error_rate(rises))
    counts.push_back(fmt::format("bit error rate about {:.0e}", *ber));
  const bool on_receipt = rises[0].info().symptom == Symptom::physical && port.peer();
  const std::string where =
      on_receipt ? fmt::format("From {} to {}", node_label(port.peer().node()), node_label(port.node()))
                 : fmt::format("At {}", port_label(port));
  return fmt::format("{}: {}.", where, join(counts, ", "));
}

const CounterRise& worst_of(const Rises& rises) {
  return *std::max_element(rises.begin(), rises.end(), [](const CounterRise& a, const CounterRise& b) {
    return std::pair(is_fault(a.info().symptom), a.count) < std::pair(is_fault(b.info().symptom), b.count);
  });
}

Finding rise_finding(const Link& link, const Rises& rises, Severity severity) {
  std::vector<std::string> evidence;
  for (PortRef end : link.ends()) {
    Rises at_end;
    std::copy_if(rises.begin(), rises.end(), std::back_inserter(at_end),
                 [&](const auto& rise) { return rise.port == end; });
    if (!at_end.empty()) evidence.push_back(end_evidence(at_end));
  }
  if (std::any_of(rises.begin(), rises.end(), [](const CounterRise& rise) { return rise.is_total; })) {
    evidence.emplace_back("Age unknown.");
  }
  const CounterRise& worst = worst_of(rises);
  return {kind_of_rise(worst.info()),
          severity,
          finding_ends(link),
          join(evidence, " "),
          std::string(worst.info().advice),
          static_cast<double>(worst.count)};
}

/// Counters that rise on a healthy fabric too: the worst few ports of each stand for all.
void summarize_background(std::map<PortCounter, Rises>& background, Verdict& verdict) {
  const bool cause_is_known =
      std::any_of(verdict.findings.begin(), verdict.findings.end(),
                  [](const Finding& finding) { return finding.kind == FindingKind::physical; });
  for (auto& [counter, rises] : background) {
    const Symptom symptom = describe(counter).info.symptom;
    if (symptom == Symptom::echo && cause_is_known) continue;
    std::stable_sort(rises.begin(), rises.end(),
                     [](const auto& a, const auto& b) { return a.count > b.count; });
    const size_t shown = std::min(rises.size(), symptom == Symptom::congestion ? most_congested_shown : 1);
    for (size_t rank = 0; rank < shown; ++rank) {
      Finding finding = rise_finding(link_of(rises[rank].port), {rises[rank]}, Severity::info);
      if (rises.size() > 1)
        finding.evidence += fmt::format(" Number {} of {}.", rank + 1, counted(rises.size(), "such port"));
      if (symptom == Symptom::echo) {
        finding.ends.clear();  // It must not blame the cable that only passed the damage on.
        finding.advice = "The damage was done on another cable; check the whole fabric to find it.";
      }
      if (is_fault(symptom))
        finding.advice = "Nothing yet. See with -i, --since or --state whether it goes on rising.";
      verdict.findings.push_back(std::move(finding));
    }
  }
}

constexpr const char* reset_advice =
    "Clear it with 'ibfabricerr reset --saturated --yes', so that it counts again.";

class CounterJudge {
 public:
  CounterJudge(const FabricCheck& check, Verdict& verdict)
      : check_(check), meter_(check), verdict_(verdict) {}

  void run() {
    for (const Link& link : listed_links(check_.fabric)) {
      if (verdict_.explained.contains(link.near)) {
        add_damage_to_lost_cable(link);
        continue;
      }
      judge_rises(link);
      if (!link.near->link_is_down()) judge_saturation(link);
    }
    const auto flaps = merge_switch_wide(std::move(flaps_), [](NodeRef node, size_t cables) {
      return Finding{
          FindingKind::flap,
          Severity::warning,
          {finding_end(node)},
          fmt::format("{} of this switch went down, so it has probably restarted.", counted(cables, "link")),
          "If nobody restarted it, look at its power and its log.",
          static_cast<double>(cables)};
    });
    verdict_.findings.insert(verdict_.findings.end(), flaps.begin(), flaps.end());
    summarize_background(background_, verdict_);
    if (saturated_traffic_ports_.empty()) return;
    verdict_.findings.push_back(
        {FindingKind::saturated, Severity::info, finding_ends(link_of(saturated_traffic_ports_[0])),
         fmt::format("On {}, a counter of traffic, waits or harmless drops has stuck at its largest value.",
                     counted(saturated_traffic_ports_.size(), "port")),
         reset_advice});
  }

 private:
  void judge_rises(const Link& link) {
    std::map<FindingKind, Rises> faults;
    for (PortRef end : link.ends()) {
      for (const CounterRise& rise : check_.fabric.selected.contains(end) ? meter_.rises(end) : Rises()) {
        // An empty port's totals date from when it last had a cable.
        if (rise.is_total && end->link_is_down()) continue;
        const Standing standing = standing_of(rise, check_.thresholds[rise.counter]);
        if (standing == Standing::fault) faults[kind_of_rise(rise.info())].push_back(rise);
        if (standing == Standing::background) background_[rise.counter].push_back(rise);
      }
    }
    for (const auto& [kind, rises] : faults) {
      const bool critical = std::any_of(rises.begin(), rises.end(), is_critical);
      Finding finding = rise_finding(link, rises, critical ? Severity::critical : Severity::warning);
      if (kind == FindingKind::discard && faults.contains(FindingKind::flap)) {
        finding.advice = "A link drops packets while it is down, so mend the flap first.";
      }
      if (kind == FindingKind::flap) {
        flaps_.emplace_back(link, std::move(finding));
      } else {
        verdict_.findings.push_back(std::move(finding));
      }
    }
  }

  /// Errors from before the link was lost tell a dying cable from a host that was switched off.
  void add_damage_to_lost_cable(const Link& link) {
    const auto entry = verdict_.cable_findings.find(link.near);
    if (entry == verdict_.cable_findings.end()) return;
    Rises damage = meter_.rises(link.near);
    std::erase_if(damage, [&](const CounterRise& rise) {
      const bool telling = rise.info().symptom == Symptom::physical ||
                           (rise.info().symptom == Symptom::flap && is_critical(rise));
      return !telling || standing_of(rise, check_.thresholds[rise.counter]) != Standing::fault;
    });
    if (damage.empty()) return;
    Finding& finding = verdict_.findings[entry->second];
    finding.evidence += " " + rise_finding(link, damage, finding.severity).evidence;
    if (std::none_of(damage.begin(), damage.end(), is_critical)) return;
    finding.severity = Severity::critical;
    finding.advice = "These errors point to the cable: reseat and clean both ends, or replace it.";
  }

  /// A counter that filled up in this interval has raised its own finding. One that was full before hides
  /// whatever has happened since, which deserves a warning.
  void judge_saturation(const Link& link) {
    std::vector<std::string> stuck;
    bool blind = false;
    for (PortRef end : link.ends()) {
      bool has_harmless = false;
      for (const PortCounterInfo& counter : port_counters()) {
        if (!check_.fabric.selected.contains(end) || !check_.fabric.sample(end).saturated(counter.id))
          continue;
        has_harmless = has_harmless || !is_fault(counter.info.symptom);
        if (!is_fault(counter.info.symptom)) continue;
        stuck.push_back(fmt::format("{} at {}", counter.info.name, port_label(end)));
        blind = blind || meter_.was_blind(end, counter.id);
      }
      if (has_harmless) saturated_traffic_ports_.push_back(end);
    }
    if (stuck.empty()) return;
    verdict_.findings.push_back(
        {FindingKind::saturated, blind ? Severity::warning : Severity::info, finding_ends(link),
         fmt::format("Stuck at its largest value, so new errors go unseen: {}.", join(stuck, ", ")),
         reset_advice});
  }

  const FabricCheck& check_;
  RiseMeter meter_;
  Verdict& verdict_;
  std::map<PortCounter, Rises> background_;
  LinkFindings flaps_;
  std::vector<PortRef> saturated_traffic_ports_;
};

}  // namespace

void judge_counters(const FabricCheck& check, Verdict& verdict) {
  CounterJudge(check, verdict).run();
}

}  // namespace rdmakit
