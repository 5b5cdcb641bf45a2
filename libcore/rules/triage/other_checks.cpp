// What the snapshots of the job's hosts and a probe have found.
#include <algorithm>

#include "analysis/triage/job_paths.hpp"
#include "check/engine.hpp"
#include "rules/fleet/check.hpp"
#include "rules/triage/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule host_fault_rule{
    .name = "host_fault",
    .kind = FindingKind::degraded,
    .fires =
        "A port that the job used is down in its host's snapshot, or rdmastat compare finds something on "
        "that host. It is the cause if it would drain the host, and requests to or from there got no answer.",
    .matters = "A host knows of its own links and PCIe errors, also where no switch is read.",
    .advice = "Run rdmastat check on that host.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

constexpr Rule probe_fault_rule{
    .name = "probe_fault",
    .kind = FindingKind::physical,
    .fires =
        "A probe has found something at a host of the job, or between switches. It is the cause if requests "
        "got no answer there. On InfiniBand, the routes of a history name the link.",
    .matters = "What loses probes loses a job's packets too.",
    .advice = "Run rdmaprobe again after the repair.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

RootCause cause_of_kind(std::string_view kind) {
  if (kind == "config" || kind == "drift" || kind == "routing") return RootCause::configuration;
  return kind == "missing" || kind == "degraded" || kind == "environment" ? RootCause::host
                                                                          : RootCause::network;
}

void add_other(const TriageFacts& facts, const Rule& rule, const OtherFinding& other, const std::string& file,
               Findings& findings) {
  Lead lead{.cause = cause_of_kind(other.kind),
            .strength = Strength::possible,
            .advice = other.advice,
            .file = file,
            .drains = other.drains,
            .explains_timeouts = true};
  std::ranges::copy_if(other.hosts, std::inserter(lead.hosts, lead.hosts.end()),
                       [&](const std::string& host) { return facts.is_of_job(host); });
  if (lead.hosts.empty() && !other.hosts.empty()) return;
  const bool is_at_timeouts = std::ranges::any_of(
      lead.hosts, [&](const std::string& host) { return facts.hosts_in_timeouts.contains(host); });
  const bool loses_packets = other.kind == "physical" || other.kind == "flap" || other.kind == "discard" ||
                             other.rule == "drops_large";
  if (!facts.began_with_crash() && !facts.timeouts.empty() &&
      (lead.hosts.empty() ? &rule == &probe_fault_rule : is_at_timeouts && other.drains))
    lead.strength = loses_packets ? Strength::confirmed : Strength::suspect;
  if (!other.drains && !is_at_timeouts && &rule == &host_fault_rule) lead.strength = Strength::aside;
  const std::string place = other.ends.empty() ? hosts_text(lead.hosts) : heading_of(other.ends);
  lead.headline = fmt::format("{} found {}{}.", &rule == &probe_fault_rule ? "The probe" : "The snapshots",
                              other.rule, place.empty() ? "" : " at " + place);
  lead.more = other.evidence;
  Finding finding = finding_of_lead(rule, lead, other.ends);
  for (const std::string& host : other.ends.empty() ? lead.hosts : std::set<std::string>())
    finding.members.push_back({fleet_place(host)});
  findings.push_back(
      std::move(finding.measure(other.ends.empty() ? fleet_place("") : other.ends[0], "rule", other.rule)));
}

/// A host alone cannot tell a port that has failed from one that has no cable. The job's log can.
void add_lost_ports(const TriageFacts& facts, const Fleet& fleet, Findings& findings) {
  std::set<std::pair<std::string, std::string>> used;
  for (const Clue* clue : facts.timeouts)
    used.insert({{clue->host(), clue->device}, {clue->peer, clue->peer_device}});
  for (const Clue* clue : facts.with(Sign::adapters)) {
    for (const std::string& device : devices_in_list(*clue)) used.emplace(clue->host(), device);
  }
  for (const FleetHost& host : fleet.hosts) {
    const std::string name(host.short_name());
    for (const FleetPort& port : host.ports) {
      if (port.setting("state") != "down" || port.number != 1 || !used.contains({name, port.device}))
        continue;
      add_other(facts, host_fault_rule,
                {"link_down",
                 "flap",
                 host.ends_of(&port),
                 {name},
                 "The job used that port.",
                 "Reseat the cable at both ends, and replace it if the link stays down.",
                 true},
                facts.incident.fleet_path, findings);
    }
  }
}

void add_fleet(const TriageFacts& facts, const Fleet& fleet, Findings& findings) {
  add_lost_ports(facts, fleet, findings);
  const FleetVerdict verdict(fleet);
  for (const Finding& finding : verdict.findings()) {
    if (finding.severity == Severity::info) continue;
    const Places drained = places_to_drain({finding});
    const Sentences words = finding.sentences();
    const std::vector<std::string> hosts = drained.empty() ? finding.hosts() : hosts_among({&drained});
    add_other(
        facts, host_fault_rule,
        {std::string(finding.rule->name), std::string(to_string(finding.rule->kind)),
         hosts.size() == 1 ? finding.ends : Places(), hosts, words.evidence, words.advice, !drained.empty()},
        facts.incident.fleet_path, findings);
  }
}

void add_probe(const TriageFacts& facts, const ProbeResult& probe, Findings& findings) {
  const auto& fabric = facts.incident.fabric;
  for (OtherFinding other : probe.findings) {
    other.drains = !other.hosts.empty() && other.rule != "slow_path";
    const bool is_unlocated = other.ends.empty() &&
                              (other.rule == "lossy_paths" || other.rule == "drops_large") &&
                              !probe.paths.empty();
    const auto links =
        is_unlocated && fabric ? locate_on_routes(probe, fabric->places) : std::vector<std::vector<Places>>();
    if (is_unlocated && links.empty())
      other.advice += " With the routes that 'ibfabricerr record --routes' keeps, the link could be named.";
    if (links.empty()) add_other(facts, probe_fault_rule, other, probe.path, findings);
    for (const std::vector<Places>& cables : links) {
      other.ends = cables[0];
      other.evidence = "The static routes of the flows that lose probes cross it, and no clean one does.";
      for (size_t index = 1; index < cables.size(); ++index)
        other.evidence += fmt::format(" It may as well be {}.", heading_of(cables[index]));
      other.advice =
          "Look at the counters of both its ends, and take it out of use until its cable is replaced.";
      add_other(facts, probe_fault_rule, other, probe.path, findings);
    }
  }
}

Findings find_other_faults(const TriageFacts& facts) {
  Findings findings;
  if (const auto& fleet = facts.incident.fleet) add_fleet(facts, *fleet, findings);
  if (const auto& probe = facts.incident.probe) add_probe(facts, *probe, findings);
  return findings;
}

}  // namespace

const TriageFamily other_checks_family{{&host_fault_rule, &probe_fault_rule}, find_other_faults};

}  // namespace rdmakit
