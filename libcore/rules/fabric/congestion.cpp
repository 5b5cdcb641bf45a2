#include "model/fabric/naming.hpp"
#include "rules/fabric/counters.hpp"
#include "rules/fabric/sentences.hpp"
#include "rules/grading.hpp"

namespace rdmakit {

// Ports that had to wait before they could send, and what held them up.
namespace {

struct CongestionRoot {
  PortRef port;  ///< It sends to the slow receiver, or into the full link.
  bool is_full = false;
  size_t full_siblings = 0;
  size_t unmeasured_exits = 0;
  std::string
      own_share;  ///< How full the link is, or else for how long its port was stalled, if that is known.
  std::string worst_stall;  ///< Among its victims.
};

Sentences word_cause_of_congestion(const Finding& finding, const CongestionRoot& root) {
  const NodeRef receiver = root.port.peer().node();
  const std::string victims =
      finding.members.empty()
          ? ""
          : fmt::format(
                " It holds up {}{}.", counted(finding.members.size(), "other port"),
                root.worst_stall.empty() ? "" : fmt::format(", for up to {} of the time", root.worst_stall));
  if (!root.is_full) {
    const std::string wait =
        root.own_share.empty()
            ? count_and_rate_text(finding.measurements[0])
            : fmt::format("the port that feeds it was stalled {} of the time", root.own_share);
    return {
        fmt::format("{} takes packets more slowly than they come: {}.{}", node_text(receiver), wait, victims),
        "The cable is not at fault. Run 'rdmastat check' on that host, which looks at its PCIe link, and see "
        "what loads its memory."};
  }
  const std::string siblings = root.full_siblings == 0
                                   ? ""
                                   : fmt::format(", like {} of {}", counted(root.full_siblings, "other link"),
                                                 node_text(root.port.node()));
  return {
      fmt::format("The link to {} is {} full{}.{}", node_text(receiver), root.own_share, siblings, victims),
      receiver->is_switch() ? "More traffic is routed over it than it can carry. See whether 'check "
                              "--routes' finds uneven routes, or place the job on fewer switches."
                            : "Several senders together send more than this adapter's link can carry, which "
                              "only the job can change."};
}

Sentences word_congestion(const Finding& finding) {
  const auto& root = finding.detail_as<CongestionRoot>();
  Sentences sentences = word_cause_of_congestion(finding, root);
  if (root.unmeasured_exits > 0) {
    sentences.evidence +=
        fmt::format(" The waiting of {} of that switch is not known, so the cause could be there.",
                    counted(root.unmeasured_exits, "other port"));
    sentences.advice = "First check without a selection, and clear stuck counters with 'reset --saturated'.";
  }
  return sentences;
}

bool is_sure_of_root(const Finding& finding) {
  return finding.detail_as<CongestionRoot>().unmeasured_exits == 0;
}

constexpr Rule congestion_root_rule{
    .name = "congestion_root",
    .kind = FindingKind::congestion,
    .fires =
        "Since the baseline, two or more ports were stalled for at least 2% of the time, and their stalls "
        "lead to one slow receiver or full link. It is info unless you set a threshold for PortXmitWait.",
    .method =
        "A port sends only when the far end has room. So one port that cannot pass its traffic on fills its "
        "switch's buffers, and the stall spreads back toward the senders. The search follows the stalls in "
        "the direction of the traffic.\n"
        "If a stalled port leads to an adapter, that is a slow receiver. If it leads to a switch, the search "
        "takes that switch's most stalled exit, if it waits at least a quarter as long. Otherwise an exit "
        "that sends at 80% of its rate or more is a full link, unless it waits for something further on. "
        "Otherwise the search takes an exit that waits at least a tenth as long. Counters do not show which "
        "input feeds which exit, so the result is the likeliest cause and not a proof.\n"
        "PortXmitWait counts ticks. A port's stalled share is the bytes that it could have sent in those "
        "ticks, divided by what its link can carry in the interval. By NVIDIA's ibdiagnet manual, a tick is "
        "8 bytes on Quantum chips, and 32 for each lane on SwitchX and Switch-IB. On other chips no share is "
        "shown, and the search assumes 8.",
    .matters =
        "A port that cannot pass its traffic on holds up the switches before it, and so slows unrelated "
        "traffic too.",
    .advice =
        "For a slow receiver, run 'rdmastat check' on that host. For a full link, spread the job or its "
        "routes.",
    .word = word_congestion,
    .cause = Cause::congestion,
    .stands_alone = true,
    .members_are_victims = true,
    .drains = is_sure_of_root,
    .needs = Needs::counters,
};

Sentences word_waiting(const Finding& finding) {
  return word_harmless_counts(finding, finding.measured("stalled_share").value.absent()
                                           ? "Ordinary waiting"
                                           : "Waiting and stalls with no common cause");
}

constexpr Rule transmit_wait_rule{
    .name = "transmit_wait",
    .kind = FindingKind::congestion,
    .fires =
        "A port had to wait before it could send, and no congestion_root finding explains it. It is info "
        "unless you set a threshold.",
    .matters =
        "Every busy fabric has some waiting. The ports that wait most are often held up by a cause further "
        "along the route.",
    .advice =
        "If jobs are slow, check the whole fabric with -i 10 while they run, which follows the stalls to "
        "their cause.",
    .word = word_waiting,
    .background = "waiting",
    .groups = {as_background},
    .needs = Needs::counters,
};

/// Returns the share of the time for which the port was stalled, if that is known.
std::optional<Measurement> measure_waits(const Facts& facts, PortRef port, Finding& finding) {
  const Delta delta = facts.delta(port);
  const auto waits = delta[PortCounter::xmit_wait];
  if (!waits || waits->is_total) return std::nullopt;
  const CounterInfo& info = describe(PortCounter::xmit_wait).info;
  const Value allowed = facts.evidence.thresholds[PortCounter::xmit_wait].allowed_in(delta.seconds());
  const Place place = facts.place(port);
  finding.measurements.push_back(
      {place, std::string(info.name), waits->count, allowed, &info, false, !waits->exact(), delta.seconds()});
  if (!allowed.absent() && waits->count > allowed.number()) finding.severity = Severity::warning;
  const Sending sending = facts.stalls().sending(port);
  if (!sending.share_is_known || waits->blind) return std::nullopt;
  return finding.measurements.emplace_back(Measurement{
      .at = place, .name = "stalled_share", .value = sending.stalled, .is_lower_bound = !waits->exact()});
}

Finding root_finding(const Facts& facts, PortRef port, const StallMap::Root& found) {
  Finding finding(congestion_root_rule, Severity::info, facts.ends_of(link_of(port)));
  const Sending sending = facts.stalls().sending(port);
  CongestionRoot root{port, sending.is_full() || port.peer().node()->is_switch(), found.full_siblings.size(),
                      found.unmeasured_exits};
  const auto measure_cause = [&](PortRef cause) {
    auto stall = measure_waits(facts, cause, finding);
    if (const auto share = facts.stalls().sending(cause).utilization)
      finding.measure(facts.place(cause), "utilization", share);
    return stall;
  };
  if (const auto stall = measure_cause(port)) root.own_share = share_text(*stall);
  if (root.is_full) root.own_share = share_text({.value = sending.utilization});
  for (const PortRef sibling : found.full_siblings) measure_cause(sibling);
  if (root.unmeasured_exits > 0)
    finding.measure(facts.place(port), "unmeasured_ports", root.unmeasured_exits);
  std::optional<Measurement> worst;
  for (const PortRef victim : found.victims) {
    if (!facts.sweep.selected.contains(victim)) continue;
    finding.members.push_back({facts.place(victim)});
    const auto stall = measure_waits(facts, victim, finding);
    if (stall && (!worst || stall->real() > worst->real())) worst = stall;
  }
  if (worst) root.worst_stall = share_text(*worst);
  finding.weight = static_cast<double>(finding.members.size());
  finding.detail = root;
  return finding;
}

const Rule* wait_rule_for(PortCounter counter) {
  return describe(counter).info.symptom == Symptom::congestion ? &transmit_wait_rule : nullptr;
}

Findings find_congestion(const Facts& facts) {
  Findings findings = judge_counters(facts, congestion_family, {wait_rule_for});
  const Selection& selected = facts.sweep.selected;
  for (const auto& [port, root] : facts.stalls().roots()) {
    if (selected.contains(port) || selected.contains_any(root.victims))
      findings.push_back(root_finding(facts, port, root));
  }
  return findings;
}

}  // namespace

const FabricFamily congestion_family{{&congestion_root_rule, &transmit_wait_rule}, find_congestion};

}  // namespace rdmakit
