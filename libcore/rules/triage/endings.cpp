// A process or a node that ended before anything went wrong with the network.
#include <algorithm>

#include "base/text.hpp"
#include "rules/triage/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule ended_first_rule{
    .name = "ended_first",
    .kind = FindingKind::unreachable,
    .fires =
        "A process crashed, exited or was cancelled before any complaint about the network. The cause is the "
        "job.",
    .method =
        "A process that has ended explains its peers' timeouts. An exception may have been caught, so it "
        "explains only timeouts toward its own host. If a launcher told of an end, and the job started again "
        "in the same file, only its last failure is judged.",
    .matters = "Its peers then lose their connections and time out, which looks like a fault of the network.",
    .advice = "Look at that process's own output, just before its end.",
    .word = word_lead,
    .drains = never,
    .closing = Closing::not_kept,
};

constexpr Rule node_failed_rule{
    .name = "node_failed",
    .kind = FindingKind::missing,
    .fires =
        "Slurm, Open MPI or Ray lost a node of the job. The cause is the host, which is drained if it is "
        "named.",
    .matters = "A host that hangs or restarts stops answering on all its adapters.",
    .advice = "Look at that host's console and kernel log. sinfo -R names it if the log does not.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

constexpr Rule gpu_failed_rule{
    .name = "gpu_failed",
    .kind = FindingKind::physical,
    .fires =
        "A process ended first because its GPU had an uncorrectable error or fell off the bus. The cause is "
        "the host, which is drained.",
    .matters = "The next job on that GPU would fail too.",
    .advice = "Look for Xid in that host's kernel log, and reset the GPU or reboot.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

Finding ending_finding(const TriageFacts& facts, const Clue& ending) {
  const bool is_told_by_peer = ending.sign <= Sign::peer_gone;
  const std::string& where = host_of_ending(ending);
  const std::string host = !is_told_by_peer || ending.peer_is_host ? where : "";
  const std::string process = fmt::format(
      "{}{}", ending.speaker.rank.empty() || is_told_by_peer ? "A process" : "Rank " + ending.speaker.rank,
      where.empty() ? "" : " on " + where);
  Lead lead{.cause = RootCause::job, .strength = Strength::bare_end, .clues = {&ending}};
  lead.headline = ending.sign == Sign::cancelled
                      ? retell(ending) + at_time(ending.time) + "."
                      : fmt::format("{} ended first{}{}.", process, at_time(ending.time),
                                    ending.text.empty() ? "" : " (" + ending.text + ")");
  if (ending.sign == Sign::cancelled) lead.advice = "If it made no progress before that, look for a hang.";
  for (const Clue* each : facts.failures) {
    const bool is_effect =
        each->is_timeout() || each->sign == Sign::socket_closed || each->sign == Sign::peer_gone;
    if (!is_effect || each == &ending) continue;
    if (!each->host().empty() && each->host() != host) lead.witnesses.insert(each->host());
    if (std::ranges::count(facts.timeouts, each) == 0) lead.clues.push_back(each);
    if (each->is_timeout() && ending.sign != Sign::cancelled) lead.strength = Strength::stated;
  }
  if (is_crash(ending.sign)) lead.strength = Strength::stated;
  if (!lead.witnesses.empty())
    lead.more = fmt::format("The errors on {} followed from that.", hosts_text(lead.witnesses));
  lead.explains_timeouts = true;
  if (!host.empty()) lead.hosts = {host};
  if (ending.sign == Sign::gpu_failed) {
    lead.cause = RootCause::host;
    lead.drains = true;
  }
  Finding finding = finding_of_lead(ending.sign == Sign::gpu_failed ? gpu_failed_rule : ended_first_rule,
                                    std::move(lead), facts.directory.ends_of(host));
  finding.since = ending.time;
  return finding;
}

/// Slurm takes minutes to notice, so its line comes after the timeouts.
Finding lost_node_finding(const TriageFacts& facts, const Clues& clues) {
  const std::set<std::string> hosts = hosts_of(clues);
  Places ends;
  for (const std::string& host : hosts) ends.push_back(fleet_place(host));
  const bool has_silent_peer = hosts.empty() && std::ranges::any_of(facts.timeouts, &Clue::peer_is_host);
  return finding_of_lead(node_failed_rule,
                         {.cause = RootCause::host,
                          .strength = has_silent_peer ? Strength::suspect : Strength::stated,
                          .headline = fmt::format("The launcher lost {}.",
                                                  hosts.empty() ? "a node of the job" : hosts_text(hosts)),
                          .clues = clues,
                          .drains = true,
                          .hosts = hosts,
                          .explains_timeouts = true},
                         ends);
}

Findings find_endings(const TriageFacts& facts) {
  Findings findings;
  const Clues lost = facts.with(Sign::node_failed);
  const std::string state = facts.incident.job ? facts.incident.job->state : "";
  if (!lost.empty() || state == "NODE_FAIL") findings.push_back(lost_node_finding(facts, lost));
  if (facts.first_ending != nullptr && facts.first_ending->sign != Sign::node_failed) {
    findings.push_back(ending_finding(facts, *facts.first_ending));
  } else if (state == "OUT_OF_MEMORY" && facts.timeouts.empty()) {
    findings.push_back(
        finding_of_lead(ended_first_rule, {.cause = RootCause::job,
                                           .strength = Strength::stated,
                                           .headline = "Slurm ended the job for want of memory."}));
  }
  return findings;
}

}  // namespace

const TriageFamily endings_family{{&ended_first_rule, &node_failed_rule, &gpu_failed_rule}, find_endings};

}  // namespace rdmakit
