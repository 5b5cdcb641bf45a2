// Adapters and links that lose or delay probes.
#include <algorithm>

#include "base/hostlist.hpp"
#include "model/fleet/fleet.hpp"
#include "rules/probe/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule lossy_adapter_rule{
    .name = "lossy_adapter",
    .kind = FindingKind::physical,
    .fires =
        "All flows from or to one adapter lose probes, with several peers and in both passes. Without "
        "traces, "
        "those to the next ranks must lose too, since they cross no uplink. It is critical from 1%.",
    .matters = "RDMA recovers slowly from each loss, and a job runs at the pace of its slowest connection.",
    .advice =
        "Run rdmastat check on that host, and look at its switch port's counters. Reseat or replace the "
        "cable.",
    .word = word_as_made,
    .closing = Closing::not_kept,
};

constexpr Rule lossy_link_rule{
    .name = "lossy_link",
    .kind = FindingKind::physical,
    .fires =
        "The flows that lose probes in both passes cross one link, which no clean flow crosses. It is "
        "critical from 1%. Places that cannot be told apart are one finding.",
    .method =
        "The verdict is the fewest adapters and links that explain the failures and lie on no clean path. A "
        "probe that is late is not lost, and neither is one that met the full queue of a busy or stopped "
        "process.",
    .matters = "The connections that hash onto it stall, whichever hosts they are of.",
    .advice =
        "Drain no host. Look at the counters of that switch port, and take it out of use until its cable is "
        "replaced.",
    .word = word_as_made,
    .drains = never,
    .closing = Closing::not_kept,
};

constexpr Rule lossy_paths_rule{
    .name = "lossy_paths",
    .kind = FindingKind::discard,
    .fires =
        "Flows lose probes in both passes, and no adapter or traced link explains that. It is critical from "
        "1%.",
    .matters = "Something between the switches drops packets, or the fabric is overloaded.",
    .advice =
        "Drain no host. On InfiniBand, run ibfabricerr check --paths for these hosts. Otherwise look at the "
        "counters of their leaves' uplinks.",
    .word = word_as_made,
    .drains = never,
    .closing = Closing::not_kept,
};

constexpr Rule drops_large_rule{
    .name = "drops_large",
    .kind = FindingKind::config,
    .fires =
        "An adapter's cable, a link or some paths lose nearly all probes of the full size, and pass the "
        "small ones. It is critical.",
    .matters = "Connections come up, and then fail with error 12 when they first carry data.",
    .advice = "Raise the MTU at both ends of that link to that of the hosts. The cable is not at fault.",
    .word = word_as_made,
    .closing = Closing::not_kept,
};

constexpr Rule slow_path_rule{
    .name = "slow_path",
    .kind = FindingKind::congestion,
    .fires =
        "In both passes, even the quickest probe of some flows took five times as long as is usual over as "
        "many routers, and 2 ms more.",
    .matters = "A queue on the way never empties, or the packets take a detour.",
    .advice = "Look for pauses and congestion there, in the traffic class of jobs.",
    .word = word_as_made,
    .drains = never,
    .closing = Closing::not_kept,
};

constexpr Rule passing_loss_rule{
    .name = "passing_loss",
    .kind = FindingKind::discard,
    .fires = "Flows lost many probes in the first pass, and none when they were tested again. It is info.",
    .matters = "A link may have flapped, or other traffic came in a burst.",
    .advice = "Run again with a longer --duration, and look for flaps with rdmastat check.",
    .word = word_as_made,
    .drains = never,
    .closing = Closing::not_kept,
};

using Flows = std::vector<const ProbeFlow*>;

FlowTally sum_of(const Flows& flows, std::optional<FlowTally> ProbeFlow::*pass) {
  FlowTally sum;
  for (const ProbeFlow* flow : flows) {
    const FlowTally tally = (flow->*pass).value_or(FlowTally());
    for (const ProbeSize size : {small_probe, large_probe}) {
      sum.sent[size] += tally.sent[size];
      sum.lost[size] += tally.lost[size];
    }
  }
  return sum;
}

std::string flows_text(const ProbeRun& run, const Flows& flows) {
  std::vector<std::string> senders;
  std::vector<std::string> receivers;
  for (const ProbeFlow* flow : flows) {
    senders.push_back(run.adapters[flow->from].host);
    receivers.push_back(run.adapters[flow->to].host);
  }
  const std::string from = short_hostlist(senders);
  const std::string to = short_hostlist(receivers);
  return fmt::format("{} {}", counted(flows.size(), "flow"),
                     from == to ? "between " + from : fmt::format("from {} to {}", from, to));
}

std::string part_text(const ProbeRun& run, const PathPart& part) {
  if (part.is_adapter()) return "the cable of " + run.adapters[part.adapter].place().text();
  if (part.kind == PathPart::Kind::dead_end) return "a link after the switch that has " + part.near;
  return part.near.empty() ? "the link into " + part.far
                           : fmt::format("the link from {} to {}", part.near, part.far);
}

std::string place_sentence(const ProbeRun& run, const Trouble& trouble) {
  if (trouble.places.empty()) {
    const bool was_traced =
        std::ranges::any_of(trouble.flows, [](const ProbeFlow* flow) { return !flow->hops.empty(); });
    return was_traced ? "No single adapter or link explains them."
                      : "No adapter explains them, and their paths cannot be traced.";
  }
  if (trouble.adapter()) {
    const bool is_sender = trouble.places[0].kind == PathPart::Kind::sender;
    return fmt::format("They all go {} this adapter.", trouble.is_both_ways ? "to or from"
                                                       : is_sender          ? "out from"
                                                                            : "to");
  }
  std::vector<std::string> texts;
  for (const PathPart& part : trouble.places) texts.push_back(part_text(run, part));
  if (texts.size() > 1) return fmt::format("It is {}; no flow tells them apart.", join(texts, ", or "));
  return fmt::format("They all cross {}{}.", texts[0], trouble.is_both_ways ? ", one way or the other" : "");
}

/// An adapter is an end only if it alone can be meant, so that its host is named only then.
Finding finding_of(const Rule& rule, Severity severity, const ProbeRun& run, const Trouble& trouble) {
  Finding finding(rule, severity);
  if (const auto adapter = trouble.adapter()) finding.ends = {run.adapters[*adapter].place()};
  for (const PathPart& part : trouble.places) {
    if (part.is_adapter()) continue;
    Places& ends = finding.members.emplace_back();
    for (const std::string& address : {part.near, part.far}) {
      if (!address.empty()) ends.push_back(address_place(address));
    }
  }
  if (!finding.members.empty()) finding.ends = finding.members[0];
  if (trouble.places.size() == 1) finding.members.clear();
  return finding;
}

Place measured_at(const Finding& finding) {
  return finding.ends.empty() ? fleet_place("") : finding.ends[0];
}

Finding loss_finding(const ProbeRun& run, const Trouble& trouble) {
  constexpr double critical_share = 0.01;
  constexpr double nearly_all = 0.9;
  constexpr double hardly_any = 0.2;
  const FlowTally sum = sum_of(trouble.flows, &ProbeFlow::again);
  const double share = static_cast<double>(sum.all_lost()) / sum.all_sent();
  const bool drops_large = sum.lost[large_probe] > nearly_all * sum.sent[large_probe] &&
                           sum.lost[small_probe] < hardly_any * sum.sent[small_probe];
  const Rule& rule = drops_large              ? drops_large_rule
                     : trouble.adapter()      ? lossy_adapter_rule
                     : trouble.places.empty() ? lossy_paths_rule
                                              : lossy_link_rule;
  Finding finding =
      finding_of(rule, share >= critical_share ? Severity::critical : Severity::warning, run, trouble);
  finding.measure(measured_at(finding), "loss", share).measure(measured_at(finding), "lost", sum.all_lost());
  finding.measure(measured_at(finding), "sent", sum.all_sent())
      .measure(measured_at(finding), "flows", trouble.flows.size());
  finding.weight = share;
  const ProbeFlow& flow = *trouble.flows[0];
  const std::string what =
      drops_large ? fmt::format("Probes of {} bytes were lost, and small ones arrived,",
                                with_commas(std::min(run.adapters[flow.from].mtu, run.adapters[flow.to].mtu)))
                  : fmt::format("{:.3g}% of {} were lost", 100 * share, counted(sum.all_sent(), "probe"));
  finding.detail = Sentences{
      fmt::format("{} on {}. {}", what, flows_text(run, trouble.flows), place_sentence(run, trouble)),
      &rule == &lossy_link_rule && trouble.places.size() > 1
          ? "Drain no host yet. Look at the counters of each of those, or probe with more hosts."
          : ""};
  return finding;
}

Finding delay_finding(const ProbeFacts& facts, const Trouble& trouble) {
  Flows slow = trouble.flows;
  std::erase_if(slow, [&](const ProbeFlow* flow) {
    return !flow->again || !facts.survey.is_slow(*flow, *flow->again);
  });
  const ProbeFlow& flow = *slow.at(0);
  const double time = facts.survey.round_trip(flow, flow.again.value_or(FlowTally())).value_or(0);
  const double usual = facts.survey.usual_round_trip(flow).value_or(0);
  Finding finding = finding_of(slow_path_rule, Severity::warning, facts.run, trouble);
  finding.measure(measured_at(finding), "round_trip_seconds", time, usual);
  finding.detail =
      Sentences{fmt::format("A round trip takes {:.3g} ms instead of {:.3g} on {}. {}", 1000 * time,
                            1000 * usual, flows_text(facts.run, slow), place_sentence(facts.run, trouble))};
  return finding;
}

Findings find_bad_paths(const ProbeFacts& facts) {
  Findings findings;
  for (const Trouble& trouble : facts.losses) findings.push_back(loss_finding(facts.run, trouble));
  for (const Trouble& trouble : facts.delays) findings.push_back(delay_finding(facts, trouble));
  // Beside a fault, they are most likely its lucky flows.
  if (!facts.recovered.empty() && facts.losses.empty()) {
    const FlowTally sum = sum_of(facts.recovered, &ProbeFlow::first);
    findings.emplace_back(passing_loss_rule, Severity::info).detail = Sentences{
        fmt::format("{} of {} were lost at first on {}, and none later.", with_commas(sum.all_lost()),
                    counted(sum.all_sent(), "probe"), flows_text(facts.run, facts.recovered))};
  }
  return findings;
}

}  // namespace

const ProbeFamily bad_paths_family{{&lossy_adapter_rule, &lossy_link_rule, &lossy_paths_rule,
                                    &drops_large_rule, &slow_path_rule, &passing_loss_rule},
                                   find_bad_paths};

}  // namespace rdmakit
