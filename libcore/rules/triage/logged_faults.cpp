// What a log says outright of a link or an adapter.
#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "rules/triage/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule link_failed_rule{
    .name = "link_failed",
    .kind = FindingKind::flap,
    .fires =
        "The log of a job, a kernel or OpenSM says that a host's link or cable failed. The cause is the "
        "network. The host is "
        "drained if that fits the failure's time, unless other hosts lost their links at the same moment.",
    .matters = "Connections over it end with status 12, at both their ends.",
    .advice =
        "Reseat the cable at both ends, and replace it if that happens again. rdmaprobe --load proves the "
        "new one.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

constexpr Rule adapter_failed_rule{
    .name = "adapter_failed",
    .kind = FindingKind::physical,
    .fires =
        "A log says that an adapter's firmware hung, or that PCIe lost it. The cause is the host, which is "
        "drained.",
    .matters = "The adapter drops all its connections, and may not come back before a reboot.",
    .advice =
        "Run rdmastat check on that host, and reboot it. If that happens again, update the firmware or "
        "replace the adapter.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

constexpr Rule switch_trap_rule{
    .name = "switch_trap",
    .kind = FindingKind::discard,
    .fires =
        "OpenSM was told of errors at a switch's port, or of a packet from another partition. It is info.",
    .matters = "The log does not say whether that was on this job's way.",
    .advice =
        "Look at that port with ibfabricerr check, or at the partitions of both hosts with rdmans check.",
    .word = word_lead,
    .drains = never,
    .closing = Closing::not_kept,
};

/// An unused port is down from the boot on.
bool is_from_boot(const Clue& clue) {
  constexpr uint64_t seconds_to_boot = 300;
  return clue.is_of_system && clue.amount.value_or(seconds_to_boot) < seconds_to_boot;
}

Strength strength_of(const TriageFacts& facts, const Clue& clue) {
  const Clue* ending = facts.first_ending;
  const bool is_late = ending != nullptr && ending->sign != Sign::crash &&
                       ending->sign != Sign::node_failed && precedes(*ending, clue);
  if (!facts.is_in_time(clue.time) || is_late) return Strength::aside;
  if (!clue.is_of_system) return Strength::stated;
  // The kernel and OpenSM tell of every reboot and every unused port too.
  const bool is_timely = clue.time && (facts.onset || facts.incident.span) && !facts.hosts.empty();
  return is_timely || facts.hosts_in_timeouts.contains(clue.host()) ? Strength::stated : Strength::possible;
}

/// By adapter, the lines of those signs that weigh most.
std::vector<Clues> by_adapter(const TriageFacts& facts, std::initializer_list<Sign> signs) {
  std::map<std::pair<std::string, std::string>, Clues> groups;
  for (const Clue& clue : facts.clues) {
    const bool is_elsewhere = clue.is_of_system && !clue.host().empty() && !facts.is_of_job(clue.host());
    if (std::ranges::count(signs, clue.sign) == 0 || is_from_boot(clue) || is_elsewhere) continue;
    Clues& group = groups[{clue.host(), clue.device}];
    if (!group.empty() && strength_of(facts, clue) > strength_of(facts, *group[0])) group.clear();
    if (group.empty() || strength_of(facts, clue) == strength_of(facts, *group[0])) group.push_back(&clue);
  }
  std::vector<Clues> all;
  const bool has_named =
      std::ranges::any_of(groups, [](const auto& each) { return !each.first.first.empty(); });
  for (auto& [adapter, clues] : groups) {
    // PyTorch repeats NCCL's last line without its host.
    if (!adapter.first.empty() || !has_named) all.push_back(std::move(clues));
  }
  return all;
}

Lead lead_at_adapter(const TriageFacts& facts, const Clues& clues, std::string_view what) {
  const Clue& first = *clues[0];
  Lead lead{.strength = strength_of(facts, first),
            .clues = clues,
            .hosts = hosts_of(clues),
            .explains_timeouts = true,
            .is_explicable = true};
  lead.headline = fmt::format(fmt::runtime(what), who(first)) + at_time(first.time) +
                  (first.text.empty() ? "." : " (" + first.text + ").");
  if (lead.strength == Strength::aside) lead.more = "That is not when the job failed.";
  lead.drains = lead.strength == Strength::stated;
  return lead;
}

/// The links of several hosts that fail at once have one cause, and it is not on those hosts.
std::optional<Finding> shared_outage(const TriageFacts& facts, const std::vector<Clues>& adapters) {
  constexpr std::chrono::seconds together{15};
  Clues all;
  for (const Clues& clues : adapters) {
    if (strength_of(facts, *clues[0]) == Strength::stated) all.push_back(clues[0]);
  }
  const auto first = first_time_of(all);
  if (hosts_of(all).size() < 2 ||
      std::ranges::any_of(all, [&](const Clue* clue) { return first && clue->time > *first + together; }))
    return std::nullopt;
  return finding_of_lead(
      link_failed_rule,
      {.strength = Strength::stated,
       .headline = fmt::format("The links of {} went down together{}.", who(all), at_time(first)),
       .advice = "Look at the switch or the split cable that they share.",
       .clues = all,
       .hosts = hosts_of(all),
       .explains_timeouts = true,
       .is_explicable = true});
}

Findings find_logged_faults(const TriageFacts& facts) {
  Findings findings;
  const auto ends_of = [&](const Clues& clues) {
    return facts.directory.ends_of(clues[0]->host(), clues[0]->device, clues[0]->port);
  };
  for (const Clues& clues : by_adapter(facts, {Sign::adapter_dead})) {
    Lead lead = lead_at_adapter(facts, clues, "The adapter {} failed");
    lead.cause = RootCause::host;
    lead.drains = lead.strength != Strength::aside;
    // The fabric sees only that its link is gone.
    if (lead.strength == Strength::stated) lead.strength = Strength::confirmed;
    findings.push_back(finding_of_lead(adapter_failed_rule, std::move(lead), ends_of(clues)));
  }
  const std::vector<Clues> links = by_adapter(facts, {Sign::link_down, Sign::bad_cable});
  auto shared = shared_outage(facts, links);
  for (const Clues& clues : links) {
    Lead lead = lead_at_adapter(
        facts, clues,
        clues[0]->sign == Sign::link_down ? "The link of {} went down" : "The cable of {} failed");
    if (!shared || lead.strength != Strength::stated)
      findings.push_back(finding_of_lead(link_failed_rule, std::move(lead), ends_of(clues)));
  }
  if (shared) findings.push_back(std::move(*shared));
  const Clues traps = facts.where([&](const Clue& clue) {
    return (clue.sign == Sign::switch_trap || clue.sign == Sign::bad_key) && facts.is_in_time(clue.time);
  });
  if (!traps.empty()) {
    const auto place = facts.directory.place_at_lid(traps[0]->peer_lid, traps[0]->port);
    findings.push_back(finding_of_lead(
        switch_trap_rule,
        {.strength = Strength::aside,
         .headline = fmt::format("OpenSM heard that {}{}.", retell(*traps[0]), at_time(traps[0]->time)),
         .clues = traps},
        place ? Places{*place} : Places()));
  }
  return findings;
}

}  // namespace

const TriageFamily logged_faults_family{{&link_failed_rule, &adapter_failed_rule, &switch_trap_rule},
                                        find_logged_faults};

}  // namespace rdmakit
