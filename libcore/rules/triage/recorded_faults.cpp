// The faults of the fabric's history, held against the job's hosts, paths and times.
#include <algorithm>
#include <map>

#include "analysis/triage/job_paths.hpp"
#include "base/text.hpp"
#include "model/fabric/event.hpp"
#include "model/fabric/planes.hpp"
#include "rules/triage/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule fabric_fault_rule{
    .name = "fabric_fault",
    .kind = FindingKind::physical,
    .fires =
        "The history has a fault on a cable of the job's hosts, or on a shortest path between them. It is "
        "the cause if it struck when the job failed, on the way of the requests that got no answer. A host "
        "is drained for a fault of its own that is still open.",
    .method =
        "The time of the failure reaches back 30 seconds from status 12, to the start of a watchdog's wait, "
        "or 31 minutes from the job's end if no line has a time. It is widened by 90 seconds, for clocks "
        "that differ.\n"
        "A time without a zone is taken as local, or else as UTC. Another zone is assumed only if that puts "
        "the failure at the job's end, or at a fault of a host in the timeouts, and the answer says so.",
    .matters = "A link that goes down or loses packets ends the connections that cross it.",
    .advice = "Look at that cable with ibfabricerr faults and ibfabricerr events.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

std::set<std::string> own_hosts(const TriageFacts& facts, const FabricTrouble& trouble) {
  std::set<std::string> hosts;
  for (const Place& end : trouble.ends) {
    const auto is_it = [&](const std::string& host) { return equals_ignoring_case(host, end.host()); };
    const auto known = std::ranges::find_if(facts.hosts, is_it);
    if (!end.host().empty() && (known != facts.hosts.end() || facts.hosts.empty()))
      hosts.insert(facts.hosts.empty() ? end.host() : *known);
  }
  return hosts;
}

const TimeSpan* blow_within(const FabricTrouble& trouble, TimeSpan span) {
  const auto blow = std::ranges::find_if(trouble.blows, [&](const TimeSpan& each) {
    return each.until >= span.from && each.from <= span.until;
  });
  return blow != trouble.blows.end() ? &*blow : nullptr;
}

class FabricJoin {
 public:
  FabricJoin(const TriageFacts& facts, const FabricPast& fabric)
      : facts_(facts), fabric_(fabric), onset_(facts.onset) {
    const JobPaths of_job(fabric, facts.hosts);
    // Where a peer is not known, the failed request may have gone to any host of the job.
    const bool are_ends_known =
        !facts.timeouts.empty() && std::ranges::all_of(facts.timeouts, [](const Clue* clue) {
          return clue->peer_is_host && !clue->host().empty();
        });
    const JobPaths failed(fabric, are_ends_known ? facts.hosts_in_timeouts : facts.hosts);
    for (const FabricTrouble& trouble : fabric.troubles) {
      if (of_job.cross(trouble)) troubles_.push_back(&trouble);
      if (of_job.cross(trouble) && failed.cross(trouble)) on_failed_paths_.insert(&trouble);
    }
    const Incident& incident = facts.incident;
    if (onset_ && !incident.span) find_zone(*onset_);
    // Whoever gives a span and no sign of health asks about a failure within it.
    if (!onset_ && (facts.has_failed() || (incident.logs.known_lines == 0 && !incident.job)))
      onset_ = incident.span;
  }

  Findings findings() const {
    Findings found;
    std::map<std::pair<WallTime, Strength>, std::vector<const FabricTrouble*>> lost_together;
    for (const FabricTrouble* trouble : troubles_) {
      const auto strength = strength_of(*trouble);
      if (strength && !trouble->fault && !own_hosts(facts_, *trouble).empty()) {
        lost_together[{trouble->since, *strength}].push_back(trouble);
      } else if (strength) {
        found.push_back(finding_of(*trouble, lead_of_trouble(*trouble, *strength)));
      }
    }
    for (const auto& [key, troubles] : lost_together) found.push_back(finding_of_links(troubles, key.second));
    return found;
  }

 private:
  /// A container often keeps UTC. Other zones are only believed for a fault of a host that the log complains
  /// of.
  void find_zone(TimeSpan onset) {
    constexpr int most_hours = 14;
    std::vector<WallClock::duration> shifts{{}, facts_.incident.local_offset};
    for (int hours = 1; hours <= most_hours; ++hours)
      shifts.insert(shifts.end(), {std::chrono::hours(hours), std::chrono::hours(-hours)});
    for (size_t index = 0; index < shifts.size(); ++index) {
      const TimeSpan moved{onset.from + shifts[index], onset.until + shifts[index]};
      const auto fits = [&](const FabricTrouble* trouble) {
        return blow_within(*trouble, moved) != nullptr && (index < 2 || is_at_host_in_timeouts(*trouble));
      };
      if (std::ranges::none_of(on_failed_paths_, fits)) continue;
      onset_ = moved;
      shift_ = shifts[index];
      return;
    }
  }

  bool is_at_host_in_timeouts(const FabricTrouble& trouble) const {
    return std::ranges::any_of(own_hosts(facts_, trouble), [&](const std::string& host) {
      return facts_.hosts_in_timeouts.contains(host);
    });
  }

  /// The time in which a fault concerns the job at all.
  TimeSpan relevant_time() const {
    if (facts_.incident.span) return *facts_.incident.span;
    return onset_.value_or(TimeSpan{fabric_.recorded.until, fabric_.recorded.until});
  }

  std::optional<Strength> strength_of(const FabricTrouble& trouble) const {
    const TimeSpan time = relevant_time();
    const bool has_struck = blow_within(trouble, time) != nullptr;
    const bool stood = trouble.since <= time.until && trouble.until.value_or(time.until) >= time.from;
    if (!has_struck && !stood) return std::nullopt;
    const bool is_own = !own_hosts(facts_, trouble).empty();
    const Clue* ending = facts_.first_ending;
    // A process that crashed for a reason of its own needs no cable.
    const bool is_settled =
        (facts_.began_with_crash() && facts_.with(Sign::link_down).empty()) ||
        (ending != nullptr && facts_.timeouts.empty() && !facts_.where(&Clue::is_timeout).empty());
    const bool is_on_the_way = on_failed_paths_.contains(&trouble) && trouble.can_lose_packets &&
                               !is_settled && !facts_.hosts.empty();
    if (is_on_the_way && onset_ && blow_within(trouble, *onset_) != nullptr) return Strength::confirmed;
    // Routes lead around a link between switches that was down before.
    const bool is_harmless_now = trouble.is_down && !is_own;
    if (is_on_the_way && !facts_.timeouts.empty() && !is_harmless_now &&
        (!onset_ || trouble.until.value_or(onset_->until) >= onset_->from))
      return Strength::suspect;
    return has_struck || is_own ? Strength::possible : Strength::aside;
  }

  /// Only a link that is up, and that is not its switch's last way out.
  std::string advice_for_uplink(const FabricTrouble& trouble) const {
    const Place& end = trouble.ends[0];
    const NodeRef node = fabric_.places.topology->find_node(end.guid().value_or(0));
    const PortRef port = node ? node.port(port_number_of(end)) : PortRef();
    const auto has_other_way = [](PortRef own) {
      return std::ranges::any_of(own.node().ports(), [&](PortRef other) {
        return other != own && other.peer() && other.peer().node()->is_switch();
      });
    };
    if (trouble.is_down || trouble.until || !port || !port.peer() || !port->lid || !has_other_way(port) ||
        !has_other_way(port.peer()))
      return "";
    // A LID alone may lead to another subnet's switch, or to one plane.
    if (!port->subnet.empty() || has_planes(*fabric_.places.topology))
      return fmt::format(" Until then, take {} out of use.", end.text());
    return fmt::format(" Until then, take {} out of use: ibportstate {} {} disable", end.text(),
                       port->lid.value_or(0), port->number);
  }

  Lead lead_of_trouble(const FabricTrouble& trouble, Strength strength) const {
    const TimeSpan* blow =
        strength == Strength::confirmed && onset_ ? blow_within(trouble, *onset_) : nullptr;
    Lead lead{.strength = strength,
              .advice = trouble.advice,
              .file = fabric_.path,
              .since = blow != nullptr ? blow->until : trouble.since};
    const std::string place = trouble.ends.empty() ? "The fabric" : heading_of(trouble.ends);
    lead.headline = blow != nullptr
                        ? fmt::format("{} failed between {} and {}.", place, to_local_text(blow->from),
                                      to_local_text(blow->until))
                        : fmt::format("{} had a fault from {} on.", place, to_local_text(trouble.since));
    lead.more = trouble.evidence;
    if (trouble.fault)
      lead.more +=
          fmt::format(" That is fault {}, {}.", *trouble.fault,
                      trouble.until ? "which ended" + at_time(trouble.until) : "which is still open");
    if (blow != nullptr && shift_.count() != 0)
      lead.more += fmt::format(" The log's clock is taken to be {:+g} h off, as in another zone.",
                               Seconds(-shift_) / std::chrono::hours(1));
    if (strength <= Strength::possible && facts_.has_failed())
      lead.more += " Nothing ties it to the job's end.";
    lead.hosts = own_hosts(facts_, trouble);
    lead.drains = trouble.drains && !trouble.until && !lead.hosts.empty() &&
                  (trouble.fault || strength > Strength::possible);
    lead.explains_timeouts = true;
    if (trouble.ends.size() == 2 && trouble.ends[0].is_switch() && trouble.ends[1].is_switch() &&
        strength >= Strength::suspect)
      lead.advice =
          (lead.advice.empty() ? "Reseat or replace the cable." : lead.advice) + advice_for_uplink(trouble);
    return lead;
  }

  static Finding finding_of(const FabricTrouble& trouble, Lead lead) {
    Finding finding = finding_of_lead(fabric_fault_rule, std::move(lead), trouble.ends);
    const Place place = trouble.ends.empty() ? Place() : trouble.ends[0];
    finding.measure(place, "fault", trouble.fault).measure(place, "rule", trouble.rule);
    return finding;
  }

  /// The hosts' links that went down in one sweep, and made no fault.
  Finding finding_of_links(const std::vector<const FabricTrouble*>& troubles, Strength strength) const {
    Lead lead = lead_of_trouble(*troubles[0], strength);
    if (troubles[0]->rule == to_string(EventKind::restart)) lead.cause = RootCause::host;
    if (troubles.size() == 1) return finding_of(*troubles[0], std::move(lead));
    for (const FabricTrouble* trouble : troubles) lead.hosts.merge(own_hosts(facts_, *trouble));
    const bool is_one_host = lead.hosts.size() == 1;
    lead.headline = fmt::format("{} of {} went down together{}.", counted(troubles.size(), "link"),
                                hosts_text(lead.hosts), at_time(troubles[0]->since));
    lead.more.clear();
    lead.cause = is_one_host ? RootCause::host : RootCause::network;
    lead.advice = is_one_host ? "The host has hung or restarted. Look at its console and kernel log."
                              : "Look at the switch or the power that they share.";
    lead.drains = lead.drains && is_one_host;
    Finding finding = finding_of_lead(fabric_fault_rule, std::move(lead));
    for (const FabricTrouble* trouble : troubles) finding.members.push_back(trouble->ends);
    return finding;
  }

  const TriageFacts& facts_;
  const FabricPast& fabric_;
  std::optional<TimeSpan> onset_;  ///< By the history's clock.
  WallClock::duration shift_{};
  std::vector<const FabricTrouble*> troubles_;
  std::set<const FabricTrouble*> on_failed_paths_;
};

Findings find_recorded_faults(const TriageFacts& facts) {
  const auto& fabric = facts.incident.fabric;
  // The timer's history says nothing of a log that names no host.
  return fabric && (fabric->was_named || !facts.hosts.empty() || facts.incident.logs.files.empty())
             ? FabricJoin(facts, *fabric).findings()
             : Findings();
}

}  // namespace

const TriageFamily recorded_faults_family{{&fabric_fault_rule}, find_recorded_faults};

}  // namespace rdmakit
