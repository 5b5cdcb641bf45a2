#include "report/triage/story.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "analysis/triage/job_paths.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

LineRef line_of(const Clue& clue, const Logs& logs) {
  return {logs.files[clue.file], clue.line, retell(clue)};
}

std::vector<Moment> timeline_of(const TriageFacts& facts, const Findings& findings) {
  std::map<std::pair<Sign, std::optional<unsigned>>, std::pair<const Clue*, size_t>> by_kind;
  for (const Clue& clue : facts.clues) {
    if (is_setup(clue.sign) || clue.sign == Sign::never_worked ||
        (clue.is_of_system && (!facts.is_in_time(clue.time) || !facts.is_of_job(clue.host()))))
      continue;
    auto& [first, count] = by_kind[{clue.sign, clue.status}];
    if (count++ == 0 || precedes(clue, *first)) first = &clue;
  }
  // Lines without times keep their file's order, so no sort would do.
  std::vector<std::pair<const Clue*, size_t>> ordered;
  for (const auto& [kind, entry] : by_kind)
    ordered.insert(
        std::ranges::find_if(
            ordered, [first = entry.first](const auto& each) { return precedes(*first, *each.first); }),
        entry);
  std::vector<Moment> timeline;
  timeline.reserve(ordered.size());
  for (const auto& [clue, count] : ordered)
    timeline.push_back({clue->time, line_of(*clue, facts.incident.logs), count - 1});
  const auto add = [&](WallTime time, LineRef source) {
    timeline.insert(std::ranges::find_if(timeline, [&](const Moment& each) { return each.time > time; }),
                    {time, std::move(source)});
  };
  for (const Finding& finding : findings) {
    const Lead& lead = lead_of(finding);
    if (lead.since && !lead.file.empty() && lead.strength > Strength::possible)
      add(*lead.since, {lead.file,
                        {},
                        "a sweep saw the fault of " +
                            (finding.ends.empty() ? hosts_text(lead.hosts) : heading_of(finding.ends))});
  }
  if (const auto& job = facts.incident.job; job && job->end)
    add(*job->end, {"Slurm", {}, fmt::format("job {} ended as {}", job->id, job->state)});
  return timeline;
}

std::string why_unknown(const TriageFacts& facts) {
  const Logs& logs = facts.incident.logs;
  if (!facts.with(Sign::watchdog).empty())
    return "a watchdog ended a wait, which says nothing about the network.";
  if (!facts.failures.empty())
    return "the errors in the log only follow from another, which it does not show.";
  if (facts.has_unknown_complaint()) return "the log has a complaint that is not known.";
  if (!logs.files.empty() && logs.known_lines == 0) return "no line of the log is one that this tool knows.";
  return facts.has_failed() ? "the job failed, and nothing that was read says why."
                            : "nothing could be read.";
}

std::string verdict_of(const Lead& lead) {
  constexpr std::array<std::string_view, 3> causes{"The network", "A host", "A setting"};
  constexpr std::array<std::string_view, 5> no_names{"The", "A", "Each", "Rank", "Requests"};
  std::string headline = lead.headline;
  if (std::ranges::count(no_names, headline.substr(0, headline.find(' '))) > 0)
    headline.replace(0, 1, to_lower(headline.substr(0, 1)));
  if (lead.cause == RootCause::job) return "It was not the network: " + headline;
  return fmt::format("{} {}: {}", causes.at(static_cast<size_t>(lead.cause)),
                     lead.strength > Strength::possible
                         ? "was at fault"
                         : "has a fault, though no failure of the job was seen",
                     headline);
}

std::string history_sentence(const TriageFacts& facts, const FabricPast& fabric, Problems& problems) {
  constexpr std::chrono::minutes time_between_sweeps{5};
  const JobPaths paths(fabric, facts.hosts);
  if (!paths.has_hosts()) {
    if (fabric.was_named || facts.incident.logs.files.empty())
      problems.push_back({fmt::format("{} has none of the job's hosts", fabric.path)});
    return "The history has none of the job's hosts.";
  }
  if (const auto unknown = paths.unknown_hosts(); !unknown.empty())
    problems.push_back(
        {fmt::format("{} lacks some of the job's hosts: {}", fabric.path, hosts_text(unknown))});
  const auto wanted = facts.onset ? facts.onset : facts.incident.span;
  if (!wanted)
    return fmt::format(
        "Nothing tells the job's time, so only the faults that are open in {} were looked at; --since gives "
        "one.",
        fabric.path);
  const std::string recorded =
      fmt::format("from {} to {}", to_local_text(fabric.recorded.from), to_local_text(fabric.recorded.until));
  // The first sweep has only totals, so it must have come before the failure itself.
  const WallTime failed = facts.onset ? wanted->until - TriageTimes::slack : wanted->until;
  const bool is_covered = fabric.recorded.until + time_between_sweeps >= wanted->until &&
                          std::chrono::floor<std::chrono::seconds>(fabric.recorded.from) <= failed;
  if (!is_covered) problems.push_back({fmt::format("{} has sweeps only {}", fabric.path, recorded)});
  const bool ends_early = fabric.recorded.until + TriageTimes::slack < wanted->until;
  return fmt::format("Read the history {}{}.", fabric.path,
                     ends_early || !is_covered ? ", which reaches " + recorded : "");
}

std::string scope_of(const TriageFacts& facts, Problems& problems) {
  const Incident& incident = facts.incident;
  const Logs& logs = incident.logs;
  std::vector<std::string> sentences;
  if (!facts.hosts.empty())
    sentences.push_back(fmt::format("{} ran on {}.", incident.job ? "Job " + incident.job->id : "The job",
                                    hosts_text(facts.hosts)));
  if (!logs.files.empty())
    sentences.push_back(fmt::format(
        "Read {} of {}, and knew {}{}.", counted(logs.lines, "line"),
        logs.files.size() == 1 ? logs.files[0] : counted(logs.files.size(), "log"),
        with_commas(logs.known_lines),
        logs.skipped_lines > 0
            ? fmt::format("; {} binary or too long",
                          with_commas(logs.skipped_lines) + (logs.skipped_lines == 1 ? " was" : " were"))
            : ""));
  sentences.insert(sentences.end(), logs.remarks.begin(), logs.remarks.end());
  sentences.push_back(incident.fabric ? history_sentence(facts, *incident.fabric, problems)
                                      : "No history of the fabric was read.");
  if (incident.fleet)
    sentences.push_back(
        fmt::format("Read the snapshots of {}.", counted(incident.fleet->hosts.size(), "host")));
  if (incident.probe) sentences.push_back(fmt::format("Read the probe {}.", incident.probe->path));
  return join(sentences, " ");
}

}  // namespace

Story::Story(const TriageFacts& facts, const TriageVerdict& of)
    : timeline(timeline_of(facts, of.findings)), problems(facts.incident.problems) {
  std::ranges::copy(facts.incident.logs.problems, std::back_inserter(problems));
  scope = scope_of(facts, problems);
  if (of.cause == RootCause::none) {
    verdict = "Nothing failed in what was read.";
  } else if (of.cause == RootCause::unknown) {
    verdict = "The cause is unknown: " + why_unknown(facts);
    next_step =
        "The logs of all ranks with NCCL_DEBUG=INFO would decide, or the fabric's history (--history), the "
        "hosts' snapshots (--hosts) or rdmaprobe on those hosts (--probe).";
    problems.push_back({"the evidence does not decide"});
  } else {
    verdict = verdict_of(lead_of(of.findings[0]));
  }
}

std::vector<LineRef> sources_of(const Finding& finding, const Logs& logs) {
  const Lead& lead = lead_of(finding);
  std::vector<LineRef> sources;
  if (!lead.file.empty()) sources.push_back({lead.file});
  for (const Clue* clue : lead.clues) sources.push_back(line_of(*clue, logs));
  return sources;
}

}  // namespace rdmakit
