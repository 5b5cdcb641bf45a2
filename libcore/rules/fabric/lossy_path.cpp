#include <algorithm>
#include <cmath>

#include "rules/fabric/families.hpp"

namespace rdmakit {

// A sweep that loses its own queries.
namespace {

Sentences word_lossy_path(const Finding& finding) {
  std::string evidence = fmt::format(
      "Management packets are getting lost: {:.0f}% of {} queries got no reply.",
      100 * finding.measured("share_lost").real(), with_commas(finding.measured("queries_sent").count()));
  if (finding.has_members())
    evidence += fmt::format(" Because of that, {} could not be read, and may well be healthy.",
                            counted(finding.member_count(), "place"));
  return {evidence};
}

// What it left unread is not known to be at fault, and must not be drained for it.
constexpr Rule lossy_management_rule{
    .name = "lossy_management",
    .kind = FindingKind::unreachable,
    .fires =
        "At least 2% of the sweep's queries to working nodes were lost, and not just those to one node. It "
        "is info below 5%, unless something could not be read.",
    .matters =
        "When queries get lost everywhere, a missing reply proves nothing about a node or its cable. Nodes "
        "that could not be read are listed here and are not blamed.",
    .advice =
        "Check this host's own cable and whatever else scans the fabric. Then sweep from another host, or "
        "with more --retries.",
    .word = word_lossy_path,
    .cause = Cause::lossy_path,
    .drains = never,
    .patience = once_settled,
};

Findings find_lossy_path(const Facts& facts) {
  constexpr double noticeable = 0.02;
  constexpr double serious = 0.05;
  // One host's bad cable loses only what is sent to that host's agents.
  constexpr uint64_t fewest_agents = 4;
  const QueryLosses& losses = facts.sweep.losses;
  if (losses.agents < fewest_agents || losses.lost == 0 || losses.sent == 0) return {};
  const double share = static_cast<double>(losses.lost) / static_cast<double>(losses.sent);
  if (share < noticeable) return {};
  Finding finding(lossy_management_rule, share >= serious ? Severity::warning : Severity::info);
  finding.measure({}, "share_lost", share, noticeable).measure({}, "queries_sent", losses.sent);
  finding.measure({}, "failures_by_chance", static_cast<double>(losses.sent) * std::pow(share, losses.tries));
  return {finding};
}

}  // namespace

const FabricFamily lossy_path_family{{&lossy_management_rule}, find_lossy_path};

/// When the sweep loses enough queries for some to fail by chance, silence proves nothing.
void join_effects_of_lossy_path(Findings& findings) {
  constexpr double least_chance = 0.01;
  constexpr uint64_t too_many_cables_for_chance = 3;
  const auto lossy = std::ranges::find(findings, &lossy_management_rule, &Finding::rule);
  if (lossy == findings.end() || lossy->measured("failures_by_chance").real() < least_chance) return;
  take_each(findings, [&](Finding& finding) {
    if (finding.acknowledged || !finding.rule->follows_from(Cause::lossy_path) ||
        finding.measured("cables").count() >= too_many_cables_for_chance)
      return false;
    lossy->nest(std::move(finding), Role::member);
    lossy->severity = Severity::warning;
    return true;
  });
}

}  // namespace rdmakit
