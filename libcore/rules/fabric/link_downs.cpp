#include <algorithm>
#include <set>

#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/counters.hpp"
#include "rules/fabric/past.hpp"
#include "rules/grading.hpp"

namespace rdmakit {

// Links that went down and came back: by a fault of the cable, or because one of its ends started again.
namespace {

std::string_view proof_sentence(FlapProof proof) {
  switch (proof) {
    case FlapProof::between_switches:
      return " No boot or restart explains it.";
    case FlapProof::own_count:
      return " The adapter itself counted it, so it was not a reboot.";
    case FlapProof::other_rails:
      return " The host's other links did not go down as often, so it was not a reboot.";
    case FlapProof::too_often:
      return " Either the link flaps, or its far end restarts again and again.";
    default:
      return "";
  }
}

Sentences word_flap(const Finding& finding) {
  const auto proof = finding.detail_as<FlapProof>();
  if (proof == FlapProof::unwitnessed) {
    return {
        counters_evidence(finding) + " Either the link flapped, or the switch at its other end restarted.",
        "Check the whole fabric before you touch the cable, since that shows which it was."};
  }
  const uint64_t repeated = finding.measured("flaps_in_a_day").count();
  return {(proof == FlapProof::seen_down ? "It has been down and come back once more."
                                         : counters_evidence(finding).append(proof_sentence(proof))) +
          (repeated > 0 ? fmt::format(" That makes {} within a day.", counted(repeated, "flap")) : "")};
}

std::vector<std::string> brief_flap(const Finding& finding) {
  const auto* proof = finding.detail_if<FlapProof>();
  const std::vector<std::string> counts = brief_counts(finding);
  if (counts.empty() || (proof != nullptr && *proof == FlapProof::unwitnessed)) return {};
  const uint64_t repeated = finding.measured("flaps_in_a_day").count();
  if (repeated > 0) return {counted(repeated, "flap") + " within a day", counts[0]};
  return {"flapping, " + counts[0]};
}

constexpr Rule link_flap_rule{
    .name = "link_flap",
    .kind = FindingKind::flap,
    .fires =
        "A link went down more often than host reboots and switch restarts explain. It is critical from 3 "
        "new link-downs, or with a history from 3 within a day. A total of 1 at only one end is info.",
    .method =
        "When a link flaps, both ends count a link-down. When a host reboots or a switch restarts, its own "
        "counters return to 0, so only the far ends show the event, and they show it on all of that node's "
        "cables.\n"
        "Between two switches, it is a flap if both ends counted link-downs, or one counted more than the "
        "other switch's restarts explain. That switch's other neighbours show how often it restarted. If its "
        "uptime is the shorter, what it has not counted itself is older than its last start, and is no "
        "flap.\n"
        "To a host, it is a flap if the adapter's own count rose, or its total is 3 or more, beyond what the "
        "switch's restarts and the host's other adapters explain. It is also one if the link went down far "
        "more often than the host's other links, whose switches have been counting for as long. A host's "
        "only link must go down faster than a host can boot, or have a total of at least 200 and ten times "
        "the usual one on that switch.\n"
        "If one end counts a link-down while the other cannot be read, a history or a state waits up to 15 "
        "minutes for that end, and then judges both together. If a selection leaves out too many neighbours "
        "to tell a restart from a flap, the finding names both causes. In a history, a link that was found "
        "down while its nodes kept running counts as one flap when it comes back.",
    .matters = "Each time, traffic stops until the subnet manager has rerouted, and jobs may fail.",
    .advice = "If nobody replugged either end, reseat or replace the cable.",
    .word = word_flap,
    .brief = brief_flap,
    .cause = Cause::damage,
    .closing = Closing::after_repair,
};

struct Restart {
  Place of;
  bool is_in_totals = false;
  bool reset_its_counters = false;
};

Sentences word_restart(const Finding& finding) {
  const auto& restart = finding.detail_as<Restart>();
  if (!restart.is_in_totals) {
    return {fmt::format("{} of this switch went down{}.", counted(finding.member_count(), "link"),
                        restart.reset_its_counters ? " and its counters were reset, so it has restarted"
                                                   : ", so it has probably restarted")};
  }
  std::set<Place::Key> others;
  for (const Finding& part : finding.parts) others.insert(part.detail_as<Restart>().of.key());
  others.erase(restart.of.key());
  const std::string switches =
      restart.of.text() + (others.empty() ? "" : " and " + counted(others.size(), "other switch"));
  return {summary_of(finding, "Link-downs from restarts of " + switches), "Nothing. Their age is unknown."};
}

std::optional<Group> by_restarted_switch(const Finding& finding) {
  const auto& restart = finding.detail_as<Restart>();
  if (restart.is_in_totals) return as_background(finding);
  return Group{guid_text(restart.of.guid()).value_or(""), 1, {restart.of}};
}

/// A restart is found cable by cable, and only an entry for the switch covers all of them.
Cover cover_by_restarted_switch(const Finding& finding) {
  const auto* restart = finding.detail_if<Restart>();
  return {restart != nullptr ? Places{restart->of} : finding.ends};
}

constexpr Rule switch_restart_rule{
    .name = "switch_restart",
    .kind = FindingKind::flap,
    .fires =
        "All neighbours of a switch counted a link-down, or all its uplinks went down together, or most "
        "neighbours counted one and its own counters were reset. It is info when totals are checked.",
    .matters = "Everything on the switch lost its link for a while. The cables are not at fault.",
    .advice = "If nobody restarted it, look at its power and its log.",
    .word = word_restart,
    .background = "switch restarts",
    .groups = {by_restarted_switch},
    .drains = never,
    .cover = cover_by_restarted_switch,
    .closing = Closing::after_a_while,
    .group_is_one_fault = true,
};

Sentences word_reboot(const Finding& finding) {
  const std::vector<std::string> hosts = finding.hosts();
  return {summary_of(finding,
                     hosts.empty()
                         ? "Reboots"
                         : "Reboots of " + (hosts.size() > 1 ? counted(hosts.size(), "host") : hosts[0]))};
}

constexpr Rule host_reboot_rule{
    .name = "host_reboot",
    .kind = FindingKind::flap,
    .fires =
        "A switch counted link-downs that the adapter at the far end did not, which is what a reboot looks "
        "like. The adapter's own total may be one or two. It is info.",
    .matters =
        "Every cluster has these. They can hide a host that reboots again and again, and on a host with one "
        "adapter, flaps from before its last boot.",
    .advice = "Nothing. With --since or --state, new link-downs are checked as they come.",
    .word = word_reboot,
    .background = "reboots",
    .groups = {as_background},
    .closing = Closing::after_a_while,
};

constexpr Rule link_down_unknown_rule{
    .name = "link_down_unknown",
    .kind = FindingKind::flap,
    .fires =
        "A port counted a few link-downs, and too little is known of its far end to tell why. It is info.",
    .matters = "They could be flaps or reboots.",
    .advice = "Give --expect, or save ibqueryerrors' output with -r.",
    .word =
        [](const Finding& finding) {
          return Sentences{summary_of(finding, "Link-downs that may be flaps or reboots")};
        },
    .background = "link-downs of unknown cause",
    .groups = {as_background},
    .closing = Closing::after_a_while,
};

constexpr Rule link_retrained_rule{
    .name = "link_retrained",
    .kind = FindingKind::flap,
    .fires =
        "A link counted the link-downs that it took to come back, or to change its rate or its far end. "
        "It is info.",
    .matters = "They are no flaps. What the link is like now has a finding of its own, if it is wrong.",
    .advice = "Nothing.",
    .word =
        [](const Finding& finding) {
          return Sentences{summary_of(finding, "Link-downs from a return or a change of the link")};
        },
    .background = "links that retrained",
    .groups = {as_background},
    .closing = Closing::after_a_while,
};

const Rule* link_down_rule_for(PortCounter counter) {
  return describe(counter).info.symptom == Symptom::flap ? &link_flap_rule : nullptr;
}

/// Whether all of its links to other switches were down at the baseline.
bool was_cut_off(const Facts& facts, NodeRef node) {
  bool has_uplinks = false;
  for (const PortRef port : node.ports()) {
    const PortRef neighbor = facts.earlier(port.peer());
    if (!neighbor || !neighbor.node()->is_switch()) continue;
    if (!neighbor->link_is_down()) return false;
    has_uplinks = true;
  }
  return has_uplinks;
}

std::optional<CounterVerdict> judge_link_downs(const Facts& facts, const LinkRises& on,
                                               const CounterRise& /*rise*/) {
  const LinkDowns& downs = on.downs;
  if (downs.counted == 0) return CounterVerdict{&link_retrained_rule};  // An earlier sweep has judged them.
  if (downs.flaps > 0)
    return CounterVerdict{&link_flap_rule, grade_flaps(facts, on), downs.counted - downs.flaps};
  // A switch that was known to be down has merely come back.
  const bool has_returned = downs.harmless_cause == HarmlessCause::restart && !downs.is_total &&
                            was_cut_off(facts, downs.restarted_switch);
  if (downs.harmless_cause == HarmlessCause::retraining || has_returned)
    return CounterVerdict{&link_retrained_rule};
  if (downs.harmless_cause == HarmlessCause::restart)
    return CounterVerdict{&switch_restart_rule, downs.is_total ? Severity::info : Severity::warning};
  return CounterVerdict{downs.harmless_cause == HarmlessCause::reboot ? &host_reboot_rule
                                                                      : &link_down_unknown_rule};
}

/// An adapter forgets its flaps when it boots, so over many sweeps they look like boots. The events remember.
void restore_forgotten_flaps(Finding& finding, const FabricEvidence& evidence) {
  PastEvents events = events_on(evidence, finding.ends);
  std::erase_if(events, [&](const Past::Entry& entry) { return entry.time <= evidence.past->judged.from; });
  const uint64_t flaps = sum_of(events, &EventAmounts::flaps);
  if (flaps == 0) return;
  finding.rule = &link_flap_rule;
  finding.detail = FlapProof::own_count;
  finding.severity = grade_rise(describe(PortCounter::link_downed).info, {flaps, false});
}

void add_up_flaps(Finding& finding, const FabricEvidence& evidence) {
  PastEvents episode = add_episode(finding, evidence, &EventAmounts::flaps);
  std::erase_if(episode,
                [&](const Past::Entry& entry) { return evidence.past->judged.until - entry.time > one_day; });
  if (episode.size() < 2) return;
  const uint64_t flaps = sum_of(episode, &EventAmounts::flaps);
  finding.measure(finding.ends[0], "flaps_in_a_day", flaps, many_in_a_day);
  finding.weight = std::max(finding.weight, static_cast<double>(flaps));
  if (flaps >= many_in_a_day && finding.severity == Severity::warning) finding.severity = Severity::critical;
}

void complete_link_downs(const Facts& facts, const LinkRises& on, Finding& finding) {
  const bool is_total = finding.measurements[0].is_total;
  if (finding.rule == &switch_restart_rule) {
    const NodeRef node = on.downs.restarted_switch;
    finding.detail = Restart{facts.place(node), is_total, facts.link_downs().started_again(node)};
  }
  if (finding.rule == &link_flap_rule) finding.detail = on.downs.flaps > 0 ? on.downs.proof : FlapProof::none;
  if (finding.rule == &host_reboot_rule && !is_total) restore_forgotten_flaps(finding, facts.evidence);
  if (finding.rule != &link_flap_rule) return;
  add_up_flaps(finding, facts.evidence);
  add_cable_remarks(finding, facts, CableFault::went_down);
}

/// Each outage may have ended as a fault of its own, and no counter shows more than its return needed.
void add_repeated_outages(const Facts& facts, Findings& findings) {
  for (const Link& link : facts.links) {
    const PortRef before = facts.earlier(link.near);
    if (!link.far || !before || !before->link_is_down()) continue;
    const Places ends = facts.ends_of(link);
    const auto is_same = [&](const Finding& other) {
      return other.rule == &link_flap_rule && other.ends[0].key() == ends[0].key();
    };
    if (!keeps_dropping_out(facts.evidence, ends) || std::ranges::any_of(findings, is_same)) continue;
    Finding& finding = findings.emplace_back(link_flap_rule, Severity::warning, ends);
    finding.detail = FlapProof::seen_down;
    add_up_flaps(finding, facts.evidence);
  }
}

Findings find_link_downs(const Facts& facts) {
  Findings findings =
      judge_counters(facts, link_downs_family, {link_down_rule_for, judge_link_downs, complete_link_downs});
  if (facts.evidence.past) add_repeated_outages(facts, findings);
  return findings;
}

}  // namespace

const FabricFamily link_downs_family{
    {&link_flap_rule, &switch_restart_rule, &host_reboot_rule, &link_down_unknown_rule, &link_retrained_rule},
    find_link_downs};

}  // namespace rdmakit
