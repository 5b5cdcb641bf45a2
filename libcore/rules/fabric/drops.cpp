#include "rules/fabric/counters.hpp"
#include "rules/fabric/past.hpp"

namespace rdmakit {

// Packets that a port dropped although they were whole.
namespace {

constexpr Rule config_errors_rule{
    .name = "config_errors",
    .kind = FindingKind::config,
    .fires =
        "Packets were sent outside their partition, had no virtual lane, or looped. A small old total is "
        "info.",
    .matters = "Those packets are dropped, so some hosts cannot talk to each other.",
    .advice = "Compare the hosts' P_Keys and service levels with the subnet manager's settings.",
    .word = word_counts,
    .brief = brief_counts,
    .background = "old drops",
    .groups = {as_background},
    .closing = Closing::after_a_while,
};

constexpr Rule relay_errors_rule{
    .name = "relay_errors",
    .kind = FindingKind::config,
    .fires =
        "A switch dropped a packet because it had no route for it. It is info unless you set a threshold.",
    .matters =
        "This is normal for packets to a host that is down, and for multicast to a group with no other "
        "member.",
    .advice =
        "Nothing, unless hosts that are up cannot reach each other; then look in the subnet manager's log.",
    .word =
        [](const Finding& finding) {
          return word_harmless_counts(finding, "Packets dropped for lack of a route, as when a host is down");
        },
    .background = "unrouted packets",
    .groups = {as_background},
    .closing = Closing::after_a_while,
};

struct OnFlappingLink {};

Sentences word_discards(const Finding& finding) {
  Sentences sentences = word_counts(finding);
  if (finding.detail_if<OnFlappingLink>() != nullptr && !finding.is_harmless())
    sentences.advice = "A link drops packets while it is down, so fix the flap first.";
  return sentences;
}

constexpr Rule discards_rule{
    .name = "discards",
    .kind = FindingKind::discard,
    .fires =
        "A port dropped packets and no reboot or restart explains it, or its buffer overran. A small old "
        "total is info.",
    .matters = "InfiniBand should lose nothing, so each drop costs a timeout.",
    .advice = "Find the stalled or overloaded receiver beyond this port.",
    .word = word_discards,
    .brief = brief_counts,
    .background = "old drops",
    .groups = {as_background},
    .follows = {Cause::lost_switch},
    .closing = Closing::after_a_while,
};

Sentences word_link_down_discards(const Finding& finding) {
  constexpr uint64_t many = 1000;
  const bool is_doubtful =
      largest_count(finding).count() >= many &&
      finding.measured(describe(PortCounter::inactive_discards).info.name).value.absent();
  return {summary_of(finding, "Packets dropped during link-downs") +
          (is_doubtful ? " So many could also be from congestion." : "")};
}

constexpr Rule link_down_discards_rule{
    .name = "link_down_discards",
    .kind = FindingKind::discard,
    .fires = "A port dropped packets, and its link has been down. It is info.",
    .matters =
        "Packets in flight are dropped when a link goes down. Without --details, drops from congestion on "
        "the same port look the same.",
    .advice = "Nothing, unless they go on rising while the link stays up.",
    .word = word_link_down_discards,
    .background = "link-down drops",
    .groups = {as_background},
    .closing = Closing::after_a_while,
};

constexpr Rule management_drops_rule{
    .name = "management_drops",
    .kind = FindingKind::discard,
    .fires =
        "Management packets were dropped for lack of buffer space. It is info unless you set a threshold.",
    .matters = "They are sent again, so this is harmless unless the subnet manager times out.",
    .advice = "Nothing, unless the subnet manager's log shows timeouts; then run fewer scans at once.",
    .word =
        [](const Finding& finding) { return word_harmless_counts(finding, "Dropped management packets"); },
    .background = "management drops",
    .groups = {as_background},
    .closing = Closing::after_a_while,
};

const Rule* drop_rule_for(PortCounter counter) {
  // Packets for a host that is away have no route, so the second is a kind of relay error.
  if (counter == PortCounter::rcv_switch_relay_errors || counter == PortCounter::dlid_mapping_errors)
    return &relay_errors_rule;
  const Symptom symptom = describe(counter).info.symptom;
  if (symptom == Symptom::noise) return &management_drops_rule;
  return symptom == Symptom::discard  ? &discards_rule
         : symptom == Symptom::config ? &config_errors_rule
                                      : nullptr;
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
  if (was_not_active(rise.port) || was_not_active(facts.earlier(rise.port)) ||
      was_not_active(facts.earlier(rise.port.peer())))
    return true;
  if (downs.may_be_hidden || facts.sweep.sample(rise.port).saturated(PortCounter::link_downed)) return true;
  constexpr uint64_t most_per_link_down = 65'535;
  // An earlier sweep may have judged the port's own count, by what the far end showed.
  const uint64_t counted =
      std::max(downs.counted, facts.change(rise.port, PortCounter::link_downed).value_or(Change()).count);
  return counted > 0 && rise.change.count / counted <= most_per_link_down;
}

std::optional<CounterVerdict> judge_drops(const Facts& facts, const LinkRises& on, const CounterRise& rise) {
  const auto fell_during_read = [&](PortRef end) {
    return rise_during_read(facts.sweep, end, PortCounter::link_downed) > 0;
  };
  // Old link-downs do not explain new drops.
  const bool is_new = rise.during_read > 0 && rise.counter == PortCounter::xmit_discards &&
                      !rise.port->link_is_down() && std::ranges::none_of(on.link.ends(), fell_during_read);
  if (!is_new && follows_link_down(facts, rise, on.downs)) {
    // What a flapping link drops is part of that fault, not background.
    const bool is_fault = on.downs.flaps > 0 && grade_flaps(facts, on) > Severity::info;
    return is_fault ? CounterVerdict{&discards_rule, Severity::warning, 0}
                    : CounterVerdict{&link_down_discards_rule};
  }
  // Routes loop for a moment whenever they change.
  const bool is_old_loop = rise.counter == PortCounter::looping_errors && rise.change.is_total;
  if (is_old_loop || drop_rule_for(rise.counter) == &relay_errors_rule)
    return CounterVerdict{&relay_errors_rule};
  return std::nullopt;
}

void complete_drops(const Facts& facts, const LinkRises& on, Finding& finding) {
  if (on.downs.flaps > 0) finding.detail = OnFlappingLink();
  if (finding.rule == &discards_rule || finding.rule == &config_errors_rule)
    add_episode(finding, facts.evidence, &EventAmounts::other_errors);
}

Findings find_drops(const Facts& facts) {
  return judge_counters(facts, drops_family, {drop_rule_for, judge_drops, complete_drops});
}

}  // namespace

const FabricFamily drops_family{{&config_errors_rule, &relay_errors_rule, &discards_rule,
                                 &link_down_discards_rule, &management_drops_rule},
                                find_drops};

}  // namespace rdmakit
