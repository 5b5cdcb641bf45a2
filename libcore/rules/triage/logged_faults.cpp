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
        "network. The host is drained if that fits the failure's time, unless other hosts lost their links "
        "at the same moment.",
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

/// How much each line about a link or an adapter has to do with the failure.
class LoggedEvents {
 public:
  explicit LoggedEvents(const TriageFacts& facts)
      : facts_(facts), first_timeout_(first_time_of(facts.timeouts)) {
    for (const Clue* clue : facts.with(Sign::adapters)) used_[clue->host()].merge(devices_in_list(*clue));
    for (const Clue* clue : facts.with(Sign::link_up)) last_up_[{clue->host(), clue->device}] = clue;
  }

  Strength strength_of(const Clue& clue) const {
    if (!facts_.is_in_time(clue.time) || is_late(clue) || is_unused(clue)) return Strength::aside;
    if (clue.sign != Sign::adapter_dead && is_beside_the_point(clue)) return Strength::possible;
    if (!clue.is_of_system) return Strength::stated;
    // The kernel and OpenSM tell of every reboot and every unused port too.
    const bool is_timely = clue.time && (facts_.onset || facts_.incident.span) && !facts_.hosts.empty();
    return is_timely || facts_.hosts_in_timeouts.contains(clue.host()) ? Strength::stated
                                                                       : Strength::possible;
  }

 private:
  /// The hosts of a dead job are often rebooted.
  bool is_late(const Clue& clue) const {
    const Clue* ending = facts_.first_ending;
    if (ending != nullptr && ending->sign != Sign::node_failed && precedes(*ending, clue)) return true;
    const auto misses_it = [&](const Clue* each) { return each->peer == clue.host(); };
    return clue.is_of_system && first_timeout_ && clue.time > first_timeout_ &&
           std::ranges::none_of(facts_.timeouts, misses_it);
  }

  bool is_unused(const Clue& clue) const {
    const auto used = used_.find(clue.host());
    const bool is_pci_address = clue.device.find(':') != std::string::npos;
    return used != used_.end() && !used->second.empty() && !clue.device.empty() && !is_pci_address &&
           !used->second.contains(clue.device);
  }

  /// The timeouts point to another host, or the link came back and nothing timed out.
  bool is_beside_the_point(const Clue& clue) const {
    const auto is_elsewhere = [&](const Clue* each) {
      return each->peer_is_host && !each->host().empty() && each->peer != clue.host() &&
             each->host() != clue.host();
    };
    const auto up = last_up_.find({clue.host(), clue.device});
    if (facts_.timeouts.empty())
      return up != last_up_.end() && precedes(clue, *up->second) &&
             (facts_.began_with_crash() || !facts_.has_failed());
    const bool is_other_silent =
        facts_.directory.is_host(facts_.silent_peer) && facts_.silent_peer != clue.host();
    return !clue.host().empty() && (is_other_silent || std::ranges::all_of(facts_.timeouts, is_elsewhere));
  }

  const TriageFacts& facts_;
  std::optional<WallTime> first_timeout_;
  std::map<std::string, std::set<std::string>> used_;  ///< By host.
  std::map<std::pair<std::string, std::string>, const Clue*> last_up_;
};

/// By adapter, the lines of those signs that weigh most.
std::vector<Clues> by_adapter(const TriageFacts& facts, const LoggedEvents& events,
                              std::initializer_list<Sign> signs) {
  std::map<std::pair<std::string, std::string>, Clues> groups;
  for (const Clue& clue : facts.clues) {
    const bool is_elsewhere = clue.is_of_system && !clue.host().empty() && !facts.is_of_job(clue.host());
    if (std::ranges::count(signs, clue.sign) == 0 || is_from_boot(clue) || is_elsewhere) continue;
    Clues& group = groups[{clue.host(), clue.device}];
    if (!group.empty() && events.strength_of(clue) > events.strength_of(*group[0])) group.clear();
    if (group.empty() || events.strength_of(clue) == events.strength_of(*group[0])) group.push_back(&clue);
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

Lead lead_at_adapter(const LoggedEvents& events, const Clues& clues, std::string_view what) {
  const Clue& first = *clues[0];
  Lead lead{.strength = events.strength_of(first),
            .clues = clues,
            .hosts = hosts_of(clues),
            .explains_timeouts = true,
            .is_explicable = true};
  lead.headline = fmt::format(fmt::runtime(what), who(first)) + at_time(first.time) +
                  (first.text.empty() ? "." : " (" + first.text + ").");
  if (lead.strength == Strength::aside)
    lead.more = "That is not when the job failed, or not an adapter that it used.";
  lead.drains = lead.strength == Strength::stated;
  return lead;
}

/// The links of several hosts that fail at once have one cause, and it is not on those hosts.
std::optional<Finding> shared_outage(const LoggedEvents& events, const std::vector<Clues>& adapters) {
  constexpr std::chrono::seconds together{15};
  const auto cause = std::ranges::find(adapters, Strength::stated,
                                       [&](const Clues& clues) { return events.strength_of(*clues[0]); });
  if (cause == adapters.end()) return std::nullopt;
  const std::optional<WallTime> first = (*cause)[0]->time;
  Clues all;
  for (const Clues& clues : adapters) {
    const Strength strength = events.strength_of(*clues[0]);
    const auto& time = clues[0]->time;
    if (first && time ? strength > Strength::aside && std::chrono::abs(*time - *first) <= together
                      : strength == Strength::stated)
      all.push_back(clues[0]);
  }
  if (hosts_of(all).size() < 2) return std::nullopt;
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
  const LoggedEvents events(facts);
  Findings findings;
  const auto ends_of = [&](const Clues& clues) {
    return facts.directory.ends_of(clues[0]->host(), clues[0]->device, clues[0]->port);
  };
  for (const Clues& clues : by_adapter(facts, events, {Sign::adapter_dead})) {
    Lead lead = lead_at_adapter(events, clues, "The adapter {} failed");
    lead.cause = RootCause::host;
    lead.drains = lead.strength != Strength::aside;
    // The fabric sees only that its link is gone.
    if (lead.strength == Strength::stated) lead.strength = Strength::confirmed;
    findings.push_back(finding_of_lead(adapter_failed_rule, std::move(lead), ends_of(clues)));
  }
  const std::vector<Clues> links = by_adapter(facts, events, {Sign::link_down, Sign::bad_cable});
  auto shared = shared_outage(events, links);
  for (const Clues& clues : links) {
    Lead lead = lead_at_adapter(
        events, clues,
        clues[0]->sign == Sign::link_down ? "The link of {} went down" : "The cable of {} failed");
    if (!shared || std::ranges::count(lead_of(*shared).clues, clues[0]) == 0)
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
