#include <algorithm>

#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/counters.hpp"
#include "rules/fabric/past.hpp"

namespace rdmakit {

// Cables that damage packets.
namespace {

constexpr Rule bit_errors_rule{
    .name = "bit_errors",
    .kind = FindingKind::physical,
    .fires =
        "A port counted symbol, receive, link recovery or link integrity errors. It is critical for any "
        "integrity error, from 100 errors a minute, and from 10,000 in any time. It is info for symbol "
        "errors at no more than 120 an hour, and for a small old total.",
    .method =
        "Cables are ranked by their bit error rate. With a baseline, that is the rate of symbol or receive "
        "errors divided by the link's signalling rate. For totals, it is their number divided by the bits "
        "that the port has received, or could have received in its uptime. The true rate may be higher, "
        "since corrected errors are not counted, and one from a stuck counter is a lower bound.\n"
        "Up to an hour, the grade depends only on the rate, so a steady fault gets the same grade from any "
        "such interval. In a longer time the errors may have come all at once, so their number counts too. A "
        "total's time is its node's uptime, and 100 errors in an unknown time are critical. The 120 symbol "
        "errors an hour are info only up to 120 in all.\n"
        "A small old total is under 10. Or it is under 100, on a node that has been up for a day or at no "
        "more than one error in 10^12 bits. Or it is under 1,000, at no more than 10 an hour.",
    .matters =
        "Each damaged packet is sent again after a timeout, and every process of a parallel job waits for "
        "it.",
    .advice = "Reseat and clean both ends; if it goes on, replace the cable.",
    .word = word_counts,
    .brief = brief_counts,
    .cause = Cause::damage,
    .closing = Closing::after_repair,
};

/// Each counted error took at least one wrong bit, so the rate is a lower bound. Damage is ranked by it.
void add_bit_error_rate(const Facts& facts, const LinkRises& on, Finding& finding) {
  std::optional<std::pair<double, PortRef>> worst;
  bool is_stuck = false;
  for (const CounterRise& rise : on.rises) {
    const bool counts_bits =
        rise.counter == PortCounter::symbol_errors || rise.counter == PortCounter::rcv_errors;
    is_stuck = is_stuck || (counts_bits && rise.change.stuck);
    if (const auto bits = counts_bits ? bits_behind(facts, rise) : std::nullopt)
      worst = std::max(worst,
                       std::optional(std::pair(static_cast<double>(rise.change.count) / *bits, rise.port)));
  }
  // Counts of unknown rate keep their order, after every known one.
  constexpr double below_any_rate = 1e-60;
  finding.weight = worst ? worst->first : finding.weight * below_any_rate;
  if (worst)
    finding.measure(facts.place(worst->second), "bit_error_rate", worst->first)
        .measurements.back()
        .is_lower_bound = is_stuck;
}

const Rule* damage_rule_for(PortCounter counter) {
  return describe(counter).info.symptom == Symptom::physical ? &bit_errors_rule : nullptr;
}

void complete_damage(const Facts& facts, const LinkRises& on, Finding& finding) {
  add_bit_error_rate(facts, on, finding);
  add_episode(finding, facts.evidence, &EventAmounts::bit_errors);
  add_cable_remarks(finding, facts, CableFault::errors);
}

Findings find_damage(const Facts& facts) {
  return judge_counters(facts, damage_family, {.rule_for = damage_rule_for, .complete = complete_damage});
}

}  // namespace

const FabricFamily damage_family{{&bit_errors_rule}, find_damage};

}  // namespace rdmakit
