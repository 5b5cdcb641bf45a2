#include "rules/triage/check.hpp"

#include <algorithm>
#include <array>

#include "base/hostlist.hpp"
#include "check/engine.hpp"
#include "check/group.hpp"
#include "rules/triage/families.hpp"

namespace rdmakit {
namespace {

constexpr std::array triage_families{&recorded_faults_family, &other_checks_family, &logged_faults_family,
                                     &endings_family,         &failed_calls_family, &timeouts_family,
                                     &odd_setups_family};

void rank_likeliest_first(Findings& findings) {
  std::ranges::stable_sort(findings, std::greater(),
                           [](const Finding& each) { return lead_of(each).strength; });
}

bool explains(const Lead& cause, const Lead& effect) {
  const auto is_cut_off = [&](const std::string& host) { return cause.hosts.contains(host); };
  if (!cause.explains_timeouts || !effect.is_explicable || cause.strength <= effect.strength) return false;
  // What a host says of its own link is explained only there.
  if (effect.strength == Strength::stated) return std::ranges::any_of(effect.hosts, is_cut_off);
  return cause.hosts.empty() || effect.hosts.empty() || std::ranges::any_of(effect.hosts, is_cut_off);
}

/// An effect's lines become evidence for its cause, and its hosts are no longer blamed.
void join_effects_to_leads(Findings& findings) {
  rank_likeliest_first(findings);
  std::set<const Finding*> taken;
  take_each(findings, [&](Finding& effect) {
    if (!lead_of(effect).is_explicable) return false;
    const auto cause = std::ranges::find_if(findings, [&](const Finding& each) {
      return !taken.contains(&each) && explains(lead_of(each), lead_of(effect));
    });
    if (cause == findings.end()) return false;
    Lead& lead = std::any_cast<Lead&>(cause->detail);
    for (const Clue* clue : lead_of(effect).clues) {
      lead.clues.push_back(clue);
      if (!clue->host().empty() && !lead.hosts.contains(clue->host())) lead.witnesses.insert(clue->host());
    }
    taken.insert(&effect);
    cause->nest(std::move(effect), Role::effect);
    return true;
  });
}

RootCause cause_of(const TriageFacts& facts, const Findings& findings) {
  const Incident& incident = facts.incident;
  const Strength strength = findings.empty() ? Strength::aside : lead_of(findings[0]).strength;
  if (strength > Strength::possible || (strength == Strength::possible && !facts.has_failed()))
    return lead_of(findings[0]).cause;
  const bool has_read = incident.logs.files.empty() ? incident.fabric || incident.fleet || incident.probe
                                                    : incident.logs.known_lines > 0;
  return facts.has_failed() || !has_read || facts.has_unknown_complaint() ? RootCause::unknown
                                                                          : RootCause::none;
}

}  // namespace

Rules triage_rules() {
  return rules_of(triage_families);
}

TriageVerdict::TriageVerdict(const TriageFacts& facts) {
  constexpr std::array<JoinEffects, 1> causes{join_effects_to_leads};
  findings = conclude(find_all(triage_families, facts), {}, causes);
  rank_likeliest_first(findings);
  cause = cause_of(facts, findings);
  const Places places = places_to_drain(findings);
  drain = hosts_among({&places});
  // A log may call a host anything, such as by a pod's name.
  std::erase_if(drain,
                [&](const std::string& host) { return !is_host_name(host) || !facts.is_of_job(host); });
}

}  // namespace rdmakit
