#include "rules/triage/lead.hpp"

#include <fmt/format.h>

#include <array>

#include "base/hostlist.hpp"

namespace rdmakit {

std::string_view to_string(RootCause cause) {
  constexpr std::array<std::string_view, 6> names{"network", "host", "configuration",
                                                  "job",     "none", "unknown"};
  return names.at(static_cast<size_t>(cause));
}

Finding finding_of_lead(const Rule& rule, Lead lead, Places ends) {
  const bool is_cause = lead.strength > Strength::possible && lead.cause < RootCause::job;
  Finding finding(rule,
                  lead.strength == Strength::aside ? Severity::info
                  : is_cause                       ? Severity::critical
                                                   : Severity::warning,
                  std::move(ends));
  finding.since = lead.since ? lead.since : first_time_of(lead.clues);
  finding.detail = std::move(lead);
  return finding;
}

const Lead& lead_of(const Finding& finding) {
  return finding.detail_as<Lead>();
}

Sentences word_lead(const Finding& finding) {
  const Lead& lead = lead_of(finding);
  return {lead.more.empty() ? lead.headline : lead.headline + " " + lead.more, lead.advice};
}

bool drains_by_lead(const Finding& finding) {
  return lead_of(finding).drains;
}

std::string who(const Clue& clue) {
  const Speaker& speaker = clue.speaker;
  const std::string name = !speaker.host.empty()   ? speaker.host
                           : !speaker.rank.empty() ? "rank " + speaker.rank
                           : !speaker.task.empty() ? "task " + speaker.task
                                                   : "an unnamed host";
  return clue.device.empty()    ? name
         : speaker.host.empty() ? fmt::format("{} of {}", clue.device, name)
                                : name + " " + clue.device;
}

std::set<std::string> hosts_of(const Clues& clues) {
  std::set<std::string> hosts;
  for (const Clue* clue : clues) hosts.insert(clue->host());
  hosts.erase("");
  return hosts;
}

std::string hosts_text(const std::set<std::string>& hosts) {
  return short_hostlist({hosts.begin(), hosts.end()});
}

std::string who(const Clues& clues) {
  const std::set<std::string> hosts = hosts_of(clues);
  return hosts.empty() ? who(*clues.at(0)) : hosts_text(hosts);
}

std::optional<WallTime> first_time_of(const Clues& clues) {
  std::optional<WallTime> first;
  for (const Clue* clue : clues) {
    if (clue->time && (!first || clue->time < first)) first = clue->time;
  }
  return first;
}

std::string at_time(std::optional<WallTime> time) {
  return time ? " at " + to_local_text(*time) : "";
}

std::string retell(const Clue& clue) {
  const std::string peer = clue.peer.empty() ? "its peer" : clue.peer;
  const std::string why = clue.text.empty() ? "" : fmt::format(" ({})", clue.text);
  const auto says = [&](std::string_view words) { return fmt::format("{}: {}{}", who(clue), words, why); };
  switch (clue.sign) {
    case Sign::link_up:
      return says("its link came up");
    case Sign::link_down:
      return says("its link went down");
    case Sign::bad_cable:
      return says("its cable or module failed");
    case Sign::switch_trap:
      return fmt::format("port {} at LID {} sent a trap{}", clue.port, clue.peer_lid, why);
    case Sign::bad_key:
      return "a packet was dropped for its partition";
    case Sign::adapter_dead:
      return says("the adapter failed");
    case Sign::failed_request:
      if (clue.is_timeout()) return says("no answer from " + peer);
      return says(clue.status ? fmt::format("a request ended with status {}", *clue.status)
                              : "a request failed");
    case Sign::never_answered:
      return says(peer + " never answered");
    case Sign::cannot_connect:
      return says("could not connect");
    case Sign::cannot_register:
      return says("could not lock memory");
    case Sign::watchdog:
      return says("the watchdog ended a wait");
    case Sign::socket_closed:
      return says(peer + " closed a connection");
    case Sign::peer_gone:
      return says(peer + " was gone");
    case Sign::gpu_failed:
      return says("a GPU failed");
    case Sign::exception:
    case Sign::crash:
      return says("a process crashed");
    case Sign::task_ended:
      return says("a process ended");
    case Sign::cancelled:
      return "Slurm ended the job" + why;
    case Sign::node_failed:
      return clue.host().empty() ? "the launcher lost a node" : "the launcher lost " + clue.host();
    case Sign::no_adapter:
      return says("NCCL found no adapter");
    case Sign::no_library:
      return says("libibverbs is missing");
    case Sign::no_driver:
      return says("the library cannot open it");
    case Sign::variable:
      return fmt::format("{}={}", clue.name, clue.text);
    case Sign::network:
    case Sign::provider:
      return says("chose its network");
    case Sign::adapters:
      return who(clue) + ": its list of adapters";
    case Sign::warning:
      return says("a warning that is not known");
    default:
      return says(is_setup(clue.sign) ? "its set-up" : "an error");
  }
}

}  // namespace rdmakit
