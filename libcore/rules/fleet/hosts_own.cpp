#include "rules/fleet/hosts_own.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "check/fault_keys.hpp"
#include "check/group.hpp"
#include "rules/fleet/common.hpp"
#include "rules/host/check.hpp"

namespace rdmakit {
namespace {

struct Reported {
  const OwnFinding* own = nullptr;
  const FleetPort* port = nullptr;
  bool is_usual_here = false;  ///< The host's ports differ, but so do those of its whole type.
};

const OwnFinding& own_of(const Finding& finding) {
  return *finding.detail_as<Reported>().own;
}

std::string victims_sentence(const Finding& finding) {
  const std::vector<std::string> hosts = witnesses_of(finding);
  if (hosts.empty()) return "";
  return fmt::format(" That probably caused the {} at the same time on {}{}.",
                     finding.rule->cause == Cause::congestion ? "pauses or timeouts" : "timeouts",
                     hosts_text(hosts), hosts.size() > 1 ? " (" + counted(hosts.size(), "host") + ")" : "");
}

Sentences word_reported(const Finding& finding) {
  const std::vector<const Finding*> all = findings_of_hosts(finding);
  const OwnFinding& worst = own_of(*all[0]);
  std::string text = worst.evidence;
  if (finding.is_group) {
    const std::string place =
        all[0]->ends[0].device().empty() ? all[0]->ends[0].text() : heading_of(all[0]->ends);
    text = fmt::format("{}: {}, {} times. On {}: {}", hosts_text(finding.hosts()), worst.rule,
                       with_commas(all.size()), place, text);
  }
  if (worst.seen && worst.is_over()) {
    text += fmt::format(" It was last seen {}, and is over.", to_local_text(worst.seen->until));
  } else if (worst.seen && worst.status == FaultStatus::open) {
    text += fmt::format(" Seen since {}.", to_local_text(worst.seen->from));
  }
  if (finding.detail_as<Reported>().is_usual_here) text += " The other hosts of its type have the same.";
  return {text + (finding.severity > Severity::info ? switch_ports_sentence(finding) : "") +
              victims_sentence(finding),
          worst.advice};
}

/// For each host, the rules whose findings the comparison shows to be by design.
std::set<std::pair<const FleetHost*, std::string_view>> overruled_by_type(const FleetFacts& facts) {
  constexpr size_t fewest_hosts = 3;
  std::set<std::pair<const FleetHost*, std::string_view>> usual;
  for (const HostType& type : facts.types) {
    for (const HostType::Member& member : type.members) {
      for (const OwnFinding& own : member.host->findings) {
        if (type.members.size() >= fewest_hosts &&
            std::ranges::count(port_settings(), own.rule, &Setting::overrules) > 0)
          usual.emplace(member.host, own.rule);
      }
    }
  }
  for (const OddHost& odd : facts.differences.odd) usual.erase({odd.host, odd.setting->overrules});
  for (const SplitSetting& split : facts.differences.split) {
    for (const auto& [value, hosts] : split.hosts_by_value) {
      for (const FleetHost* host : hosts) usual.erase({host, split.setting->overrules});
    }
  }
  return usual;
}

/// A link that is down breaks connections only when it goes down.
std::optional<TimeSpan> time_of_harm(const Finding& cause) {
  const auto& seen = own_of(cause).seen;
  return seen && cause.rule->closing == Closing::when_right ? TimeSpan{seen->from, seen->from} : seen;
}

bool could_explain(const Finding& cause, const Finding& victim) {
  // A timeout follows its cause by half a minute, each host's timer runs at its own second, and clocks
  // differ.
  constexpr std::chrono::minutes slack{2};
  const Reported& suspect = cause.detail_as<Reported>();
  const Reported& witness = victim.detail_as<Reported>();
  const auto harm = time_of_harm(cause);
  const auto& seen = witness.own->seen;
  if (!victim.rule->follows_from(cause.rule->cause) || !harm || !seen) return false;
  if (seen->from > harm->until + slack || harm->from > seen->until + slack) return false;
  if (suspect.port != nullptr && witness.port != nullptr &&
      suspect.port->setting("link_layer") != witness.port->setting("link_layer"))
    return false;
  // Stray errors do not explain heavy losses, and what is over or acknowledged must not hide what is not.
  const bool is_grave = suspect.own->drains || cause.rule->cause == Cause::congestion;
  return victim.severity == Severity::info || (is_grave && cause.severity > Severity::info);
}

}  // namespace

const Rule& ReportedRules::rule_of(const OwnFinding& own) {
  if (const auto known = rules_.find(own.rule); known != rules_.end()) return known->second;
  const Rule* original = rule_named(host_rules(), own.rule);
  Rule rule{.kind = finding_kind_named(own.kind).value_or(FindingKind::config),
            .word = word_reported,
            .groups = {[](const Finding& finding) {
              return std::optional(
                  Group{fmt::format("{} {} {}", to_string(finding.severity), own_of(finding).is_over(),
                                    finding.detail_as<Reported>().is_usual_here)});
            }},
            .drains =
                [](const Finding& finding) {
                  return std::ranges::any_of(findings_of_hosts(finding),
                                             [](const Finding* each) { return own_of(*each).drains; });
                },
            .cover = cover_on_host};
  if (original != nullptr) {
    std::tie(rule.cause, rule.follows, rule.closing, rule.is_early_sign) =
        std::tie(original->cause, original->follows, original->closing, original->is_early_sign);
  }
  const auto added = rules_.emplace(own.rule, rule).first;
  added->second.name = added->first;
  return added->second;
}

Findings find_hosts_own(const FleetFacts& facts, ReportedRules& rules) {
  const auto usual = overruled_by_type(facts);
  Findings findings;
  for (const FleetHost& host : facts.fleet.hosts) {
    for (const OwnFinding& own : host.findings) {
      const auto is_its_worse_half = [&](const OwnFinding& other) {
        return other.rule == own.rule && other.device == own.device && other.severity > own.severity;
      };
      if (reports_itself(host, is_its_worse_half)) continue;
      const Reported reported{&own, host.find_port(own.device, own.port), usual.contains({&host, own.rule})};
      Finding& finding = findings.emplace_back(
          rules.rule_of(own), own.is_over() || reported.is_usual_here ? Severity::info : own.severity,
          host.ends_of(reported.port));
      finding.ends[0] = host.place(own.device, own.port);
      for (const auto& [name, value] : own.measurements) finding.measure(finding.ends[0], name, value);
      finding.weight = own.weight;
      finding.acknowledged = own.acknowledged;
      finding.detail = reported;
    }
  }
  return findings;
}

void join_victims(Findings& findings) {
  // With more causes than this, none of them stands out.
  constexpr size_t most_causes = 64;
  std::vector<Finding*> causes;
  for (Finding& finding : findings) {
    const auto* reported = finding.detail_if<Reported>();
    if (reported != nullptr && finding.rule->cause != Cause::none && reported->own->seen &&
        (reported->own->severity > Severity::info || reported->own->acknowledged))
      causes.push_back(&finding);
  }
  std::ranges::stable_sort(causes, std::greater(), [](const Finding* each) {
    return std::tuple(each->severity, own_of(*each).severity, each->weight);
  });
  causes.resize(std::min(causes.size(), most_causes));
  take_each(findings, [&](Finding& victim) {
    const auto* witness = victim.detail_if<Reported>();
    if (witness == nullptr) return false;
    Finding* best = nullptr;
    // Most traffic stays on its rail.
    const auto is_on_rail = [&](const Finding* cause) {
      return own_of(*cause).device == witness->own->device;
    };
    for (Finding* cause : causes) {
      if (could_explain(*cause, victim) && (best == nullptr || (is_on_rail(cause) && !is_on_rail(best))))
        best = cause;
    }
    if (best == nullptr) return witness->own->is_over() && witness->own->severity == Severity::info;
    best->nest(std::move(victim), Role::effect);
    return true;
  });
}

std::vector<std::string> witnesses_of(const Finding& finding) {
  std::vector<const Places*> ends;
  for (const Finding* each : findings_of_hosts(finding)) {
    for (const Finding& part : each->parts) ends.push_back(&part.ends);
  }
  std::vector<std::string> hosts = hosts_among(ends);
  const std::vector<std::string> at_fault = hosts.empty() ? hosts : finding.hosts();
  std::erase_if(hosts, [&](const std::string& host) {
    return std::ranges::binary_search(at_fault, host, natural_less);
  });
  return hosts;
}

std::optional<WallTime> beginning_of(const Finding& finding) {
  std::optional<WallTime> earliest;
  for (const Finding* each : findings_of_hosts(finding)) {
    const auto* reported = each->detail_if<Reported>();
    if (reported == nullptr) continue;
    if (const auto& seen = reported->own->seen)
      earliest = std::min(earliest.value_or(seen->from), seen->from);
  }
  return earliest;
}

}  // namespace rdmakit
