// Ranks and adapters that took no part, and rails that do not reach each other.
#include <algorithm>
#include <map>
#include <set>

#include "analysis/consensus.hpp"
#include "check/group.hpp"
#include "model/fleet/fleet.hpp"
#include "rules/probe/families.hpp"

namespace rdmakit {
namespace {

constexpr size_t most_absences_named = 6;

constexpr Rule rank_absent_rule{
    .name = "rank_absent",
    .kind = FindingKind::unreachable,
    .fires = "A rank never came, or ended or hung during the run. It is info, and makes the run incomplete.",
    .matters = "Its adapters were not tested, or not to the end. That says nothing against the network.",
    .advice =
        "Look at that rank's messages, and check that it can reach the leader's port and has the same "
        "secret.",
    .word = word_as_made,
    .drains = never,
    .closing = Closing::not_kept,
};

constexpr Rule adapter_unusable_rule{
    .name = "adapter_unusable",
    .kind = FindingKind::missing,
    .fires =
        "An adapter could not take part, as when its link is down, it has no address, or its host lacks it. "
        "It is info unless "
        "half of its rail could.",
    .matters = "A job that uses all rails fails on that host, or runs without that rail.",
    .advice =
        "Run rdmastat check and rdmans check on that host. If the port is unused, name the others with -d.",
    .word =
        [](const Finding& finding) {
          if (!finding.is_group) return word_as_made(finding);
          return Sentences{fmt::format("{} took no part. {}: {}", counted(finding.parts.size(), "adapter"),
                                       finding.parts[0].ends[0].text(), word_as_made(finding).evidence)};
        },
    .groups = {as_background},
    .closing = Closing::not_kept,
};

constexpr Rule rails_apart_rule{
    .name = "rails_apart",
    .kind = FindingKind::routing,
    .fires =
        "Nothing arrives between two rails. It is info if their rates differ, if they are separate "
        "InfiniBand subnets, or if NCCL_CROSS_NIC is 0.",
    .matters = "By default NCCL may pair adapters of different rails, and the job then fails with error 12.",
    .advice =
        "If the rails are meant to be separate, set NCCL_CROSS_NIC=0 for jobs. Otherwise check the routes "
        "between their subnets.",
    .word = word_as_made,
    .drains = never,
    .closing = Closing::not_kept,
};

void add_absent_ranks(const ProbeRun& run, Findings& findings) {
  std::map<std::string_view, std::vector<const AbsentRank*>> by_cause;
  for (const AbsentRank& each : run.absent) by_cause[each.cause].push_back(&each);
  for (const auto& [cause, ranks] : by_cause) {
    Finding& finding = findings.emplace_back(rank_absent_rule, Severity::info);
    std::vector<std::string> titles;
    for (const AbsentRank* each : ranks) {
      titles.push_back(each->title());
      finding.measure(Place({.host = each->host, .seen_from = Place::SeenFrom::fleet}), "rank", each->rank);
    }
    finding.detail = Sentences{fmt::format("{} {}.", some_of(titles, most_absences_named), cause)};
  }
}

void add_unusable_adapters(const ProbeRun& run, Findings& findings) {
  std::vector<int> usable_over_not(run.rails.size());
  for (const ProbedAdapter& each : run.adapters) usable_over_not[each.rail] += each.obstacle.empty() ? 1 : -1;
  for (const ProbedAdapter& each : run.adapters) {
    if (each.obstacle.empty()) continue;
    findings
        .emplace_back(adapter_unusable_rule,
                      usable_over_not[each.rail] >= 0 ? Severity::warning : Severity::info,
                      Places{each.place()})
        .detail = Sentences{fmt::format("It was not probed, since {}.", each.obstacle)};
  }
}

/// A host that has as many adapters as others only names them differently.
void add_lacking_adapters(const ProbeRun& run, Findings& findings) {
  std::map<std::string_view, std::set<size_t>> rails_of_host;
  std::vector<std::vector<const ProbedAdapter*>> members(run.rails.size());
  for (const ProbedAdapter& each : run.adapters) {
    rails_of_host[each.host].insert(each.rail);
    if (each.obstacle.empty()) members[each.rail].push_back(&each);
  }
  for (size_t rail = 0; rail < members.size(); ++rail) {
    if (2 * members[rail].size() < rails_of_host.size()) continue;
    const ProbedAdapter& peer = *members[rail].at(0);
    std::vector<std::string_view> lacking;
    for (const auto& [host, rails] : rails_of_host) {
      if (!rails.contains(rail) && rails.size() < rails_of_host.at(peer.host).size()) lacking.push_back(host);
    }
    const bool are_odd = are_outnumbered(lacking.size(), members[rail].size());
    for (const std::string_view host : lacking)
      findings
          .emplace_back(adapter_unusable_rule, are_odd ? Severity::warning : Severity::info,
                        Places{fleet_place(host)})
          .detail = Sentences{fmt::format("It lacks {}, unlike {}.", run.rails[rail],
                                          counted(members[rail].size(), "other host"))};
  }
}

void add_rails_apart(const ProbeFacts& facts, Findings& findings) {
  const ProbeRun& run = facts.run;
  std::vector<double> gbps(run.rails.size());
  for (const ProbedAdapter& each : run.adapters) gbps[each.rail] = std::max(gbps[each.rail], each.gbps);
  std::map<Severity, std::set<std::pair<size_t, size_t>>> pairs;
  for (const auto& rails : facts.survey.rails_apart())
    pairs[run.may_cross_rails && gbps[rails.first] == gbps[rails.second] ? Severity::warning : Severity::info]
        .insert(rails);
  for (const auto& rails : run.separate_rails) pairs[Severity::info].insert(rails);
  for (const auto& [severity, all] : pairs) {
    std::vector<std::string> texts;
    for (const auto& [a, b] : all) texts.push_back(fmt::format("{} and {}", run.rails[a], run.rails[b]));
    findings.emplace_back(rails_apart_rule, severity).detail =
        Sentences{fmt::format("There is no way between {}.", some_of(texts, most_absences_named))};
  }
}

Findings find_absences(const ProbeFacts& facts) {
  Findings findings;
  add_absent_ranks(facts.run, findings);
  add_unusable_adapters(facts.run, findings);
  add_lacking_adapters(facts.run, findings);
  add_rails_apart(facts, findings);
  return findings;
}

}  // namespace

const ProbeFamily absences_family{{&rank_absent_rule, &adapter_unusable_rule, &rails_apart_rule},
                                  find_absences};

}  // namespace rdmakit
