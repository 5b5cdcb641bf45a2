#include "analysis/fabric/link_downs.hpp"
#include "analysis/grading.hpp"

namespace rdmakit {
namespace {

/// One counter of one port that has something to answer for.
struct CounterRise {
  PortRef port;
  PortCounter counter;
  Change change;
  std::optional<double> seconds;

  const CounterInfo& info() const { return describe(counter).info; }
  Severity grade() const { return grade_rise(info(), {change.count, change.is_total, seconds}); }
};

struct Verdict {
  FabricRule rule;
  Severity severity = Severity::info;
  Value limit;
};

FabricRule rule_for(PortCounter counter) {
  switch (describe(counter).info.symptom) {
    case Symptom::physical:
      return FabricRule::bit_errors;
    case Symptom::echo:
      return FabricRule::damage_elsewhere;
    case Symptom::flap:
      return FabricRule::link_flap;
    case Symptom::discard:
      return FabricRule::discards;
    case Symptom::config:
      // Packets for a host that is away have no route, so this one is a kind of relay error.
      return counter == PortCounter::dlid_mapping_errors ? FabricRule::relay_errors
                                                         : FabricRule::config_errors;
    case Symptom::congestion:
      return FabricRule::transmit_wait;
    default:
      return counter == PortCounter::rcv_switch_relay_errors ? FabricRule::relay_errors
                                                             : FabricRule::management_drops;
  }
}

/// The bits among which the port's errors were counted, as far as that is known.
std::optional<double> bits_behind(const Facts& facts, const CounterRise& rise) {
  const auto rate = link_of(rise.port).rate();
  const auto bits_in = [&](double seconds) {
    return seconds * rate->width * lane_rate(rate->speed).signalling * 1e9;
  };
  if (!rise.change.is_total)
    return rate && rise.seconds ? std::optional(bits_in(*rise.seconds)) : std::nullopt;
  // A port that has carried next to nothing may have been cleared a moment ago.
  constexpr double fewest_bits = 1e10;
  const PortSample& sample = facts.sweep.sample(rise.port);
  const double received = static_cast<double>(sample[PortCounter::rcv_data].value_or(0)) * bytes_per_word * 8;
  if (received >= fewest_bits && !sample.saturated(PortCounter::rcv_data)) return received;
  const auto uptime = rise.port.node()->uptime_seconds;
  return rate && uptime > 0U ? std::optional(bits_in(static_cast<double>(*uptime))) : std::nullopt;
}

/// A small total on a port that has been at work for long is wear, not a fault.
bool is_rare(const Facts& facts, const CounterRise& rise) {
  constexpr double worst_allowed_per_bit = 1e-12;
  if (!rise.change.is_total || rise.change.stuck || rise.change.count >= many_errors ||
      rise.counter == PortCounter::link_integrity_errors)
    return false;
  const auto bits = bits_behind(facts, rise);
  constexpr uint64_t day = 86'400;
  return (bits && static_cast<double>(rise.change.count) / *bits <= worst_allowed_per_bit) ||
         rise.port.node()->uptime_seconds >= day;
}

/// Packets in flight are dropped when a link goes down, and more until the subnet manager has rerouted.
bool follows_link_down(const Facts& facts, const CounterRise& rise, const LinkDowns& downs) {
  if (rise.counter == PortCounter::inactive_discards) return true;
  if (rise.counter != PortCounter::xmit_discards) return false;
  const auto inactive = facts.change(rise.port, PortCounter::inactive_discards);
  if (inactive && inactive->is_total == rise.change.is_total && !inactive->stuck) {
    // The two are read a moment apart.
    if (inactive->count + rise.change.count / 100 >= rise.change.count) return true;
    const auto blocked = [&](PortCounter cause) {
      return facts.change(rise.port, cause).value_or(Change()).count > 0;
    };
    if (blocked(PortCounter::hoq_lifetime_discards) || blocked(PortCounter::lifetime_discards) ||
        blocked(PortCounter::neighbor_mtu_discards))
      return false;
  }
  const auto was_not_active = [](PortRef port) {
    return port && port->state != PortState::unknown && port->state < PortState::active;
  };
  if (was_not_active(rise.port) || was_not_active(facts.earlier(rise.port))) return true;
  if (downs.may_be_hidden || facts.sweep.sample(rise.port).saturated(PortCounter::link_downed)) return true;
  constexpr uint64_t most_per_link_down = 65'535;
  return downs.counted > 0 && rise.change.count / downs.counted <= most_per_link_down;
}

Severity grade_flaps(const LinkDowns& downs, const Facts& facts, const Link& link) {
  const bool at_both_ends = facts.sweep.sample(link.near)[PortCounter::link_downed] > 0U && link.far &&
                            facts.sweep.sample(link.far)[PortCounter::link_downed] > 0U;
  if (downs.is_total && at_both_ends) return Severity::warning;
  return grade_rise(describe(PortCounter::link_downed).info, {downs.flaps, downs.is_total});
}

/// What the rise means when no threshold speaks for its counter.
Verdict judge_by_default(const Facts& facts, const CounterRise& rise, const LinkDowns& downs) {
  const FabricRule rule = rule_for(rise.counter);
  if (rule == FabricRule::link_flap) {
    if (downs.flaps > 0)
      return {rule, grade_flaps(downs, facts, link_of(rise.port)), downs.counted - downs.flaps};
    const bool is_news = downs.harmless_cause == FabricRule::switch_restart && !downs.is_total;
    return {downs.harmless_cause, is_news ? Severity::warning : Severity::info};
  }
  if (rule == FabricRule::discards && follows_link_down(facts, rise, downs)) {
    // What a flapping link drops is part of that fault, not background.
    const bool is_fault = downs.flaps > 0 && grade_flaps(downs, facts, link_of(rise.port)) > Severity::info;
    return is_fault ? Verdict{rule, Severity::warning, 0} : Verdict{FabricRule::link_down_discards};
  }
  // Routes loop for a moment whenever they change.
  if (rule == FabricRule::relay_errors ||
      (rise.counter == PortCounter::looping_errors && rise.change.is_total))
    return {FabricRule::relay_errors};
  if (!is_fault(rise.info().symptom)) return {rule};
  if (is_rare(facts, rise)) return {rule, Severity::info, many_errors};
  const bool is_many = rule == FabricRule::bit_errors && rise.grade() == Severity::critical &&
                       rise.change.count >= many_errors;
  return {rule, rise.grade(), is_many ? many_errors : 0};
}

/// A total is no older than its node's uptime. It may be younger, so this gives a rate that is at most the
/// true one.
std::optional<double> seconds_since_boot(const CounterRise& rise) {
  // The errors of a link's training would make a rate of a shorter time.
  constexpr uint64_t shortest = 3600;
  const auto uptime = rise.port.node()->uptime_seconds;
  return rise.change.is_total && !rise.change.stuck && uptime >= shortest
             ? std::optional(static_cast<double>(*uptime))
             : std::nullopt;
}

/// Nothing if it is within its threshold.
std::optional<Verdict> judge_rise(const Facts& facts, const CounterRise& rise, const LinkDowns& downs) {
  const Threshold& threshold = facts.check.thresholds[rise.counter];
  Value allowed = threshold.allowed_in(seconds_since_boot(rise));
  if (!rise.change.is_total || rise.change.count <= allowed.number())
    allowed = threshold.allowed_in(rise.seconds);
  if (!allowed.absent()) {
    if (rise.change.count <= allowed.number()) return std::nullopt;
    return Verdict{rule_for(rise.counter), std::max(Severity::warning, rise.grade()), allowed};
  }
  Verdict verdict = judge_by_default(facts, rise, downs);
  // A rate cannot be applied to a total of unknown age.
  if (threshold.per_second) verdict.severity = Severity::info;
  return verdict;
}

std::vector<CounterRise> rises_at(const Facts& facts, PortRef port) {
  std::vector<CounterRise> rises;
  if (!facts.sweep.selected.contains(port)) return rises;
  // An empty port's totals date from when it last had a cable.
  const bool is_empty =
      port->link_is_down() && !port.peer() && !facts.lost_peer(port) && !facts.selection_is_down();
  const Delta delta = facts.delta(port);
  delta.for_each([&](PortCounter counter, const Change& change) {
    if (change.count == 0 || describe(counter).info.symptom == Symptom::none) return;
    if (facts.check.suppressed.contains(counter) || (is_empty && change.is_total)) return;
    if (counter == PortCounter::xmit_wait && facts.stalls().explains(port)) return;
    rises.push_back({port, counter, change, change.is_total ? std::nullopt : delta.seconds()});
  });
  return rises;
}

/// Each counted error took at least one wrong bit, so the rate is a lower bound. Damage is ranked by it.
void add_bit_error_rate(const Facts& facts, const std::vector<CounterRise>& rises, FabricFinding& finding) {
  std::optional<std::pair<double, PortRef>> worst;
  for (const CounterRise& rise : rises) {
    const bool counts_bits =
        rise.counter == PortCounter::symbol_errors || rise.counter == PortCounter::rcv_errors;
    if (const auto bits = counts_bits ? bits_behind(facts, rise) : std::nullopt)
      worst = std::max(worst,
                       std::optional(std::pair(static_cast<double>(rise.change.count) / *bits, rise.port)));
  }
  // Counts of unknown rate keep their order, after every known one.
  constexpr double below_any_rate = 1e-60;
  finding.weight = worst ? worst->first : finding.weight * below_any_rate;
  if (worst) finding.measure(worst->second, "bit_error_rate", worst->first);
}

void judge_link(const Facts& facts, const LinkDownWitness& witness, const Link& link,
                FabricFindings& findings) {
  std::vector<CounterRise> rises = rises_at(facts, link.near);
  if (link.ends().size() == 2) {
    const auto at_far_end = rises_at(facts, link.far);
    rises.insert(rises.end(), at_far_end.begin(), at_far_end.end());
  }
  if (rises.empty()) return;
  const LinkDowns downs = witness.explain(link);
  std::map<FabricRule, FabricFinding> by_rule;
  for (const CounterRise& rise : rises) {
    const auto verdict = judge_rise(facts, rise, downs);
    if (!verdict) continue;
    FabricFinding& finding =
        by_rule.try_emplace(verdict->rule, verdict->rule, Severity::info, facts.place_of(link)).first->second;
    finding.severity = std::max(finding.severity, verdict->severity);
    finding.weight = std::max(finding.weight, static_cast<double>(rise.change.count));
    const bool needs_rate =
        verdict->rule == FabricRule::bit_errors || facts.check.thresholds[rise.counter].per_second;
    finding.measurements.push_back(
        {rise.port, std::string(rise.info().name), rise.change.count, verdict->limit, &rise.info(),
         rise.change.is_total, !rise.change.exact(),
         needs_rate && rise.change.is_total ? seconds_since_boot(rise) : rise.seconds});
    if (const Sending sending = facts.stalls().sending(rise.port);
        rise.counter == PortCounter::xmit_wait && sending.share_is_known && sending.is_stalled)
      finding.measure(rise.port, "stalled_share", sending.stalled);
  }
  for (auto& [rule, finding] : by_rule) {
    if (rule == FabricRule::bit_errors) add_bit_error_rate(facts, rises, finding);
    if ((rule == FabricRule::link_flap || rule == FabricRule::discards) && downs.flaps > 0)
      finding.sign = downs.sign;
    if (rule == FabricRule::switch_restart) {
      finding.related = {downs.restarted_switch};
      if (witness.started_again(downs.restarted_switch)) finding.sign = Sign::counters_restarted;
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

FabricFindings find_counter_faults(const Facts& facts) {
  const LinkDownWitness witness(facts);
  FabricFindings findings;
  findings.reserve(facts.links.size());
  for (const Link& link : facts.links) judge_link(facts, witness, link, findings);
  return findings;
}

}  // namespace rdmakit
