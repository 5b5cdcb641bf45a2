#include <algorithm>
#include <set>

#include "rules/fabric/families.hpp"
#include "rules/fabric/sentences.hpp"
#include "rules/fabric/silent_nodes.hpp"

namespace rdmakit {

// Nodes that were found, and gave no counters.
namespace {

struct Unread {
  const Sweep* sweep = nullptr;
  const Gap* gap = nullptr;
  bool may_have_lost_route = false;
};

Sentences word_unread(const Finding& finding) {
  const auto& unread = finding.detail_as<Unread>();
  const std::string first = gap_evidence(*unread.sweep, *unread.gap);
  return {finding.has_members() ? fmt::format("{} gave no counters. The first: {}",
                                              counted(finding.member_count(), "node"), first)
                                : first};
}

Sentences word_unread_node(const Finding& finding) {
  Sentences sentences = word_unread(finding);
  if (finding.detail_as<Unread>().may_have_lost_route) {
    sentences.advice = "Its route may cross a link that was lost; check that the subnet manager reroutes.";
  } else if (finding.ends.empty() && finding.has_members()) {
    sentences.advice =
        "So many failures suggest a fault in routing or access: check the subnet manager, --pkey-index, --sl "
        "and any cache.";
  }
  return sentences;
}

// How these are grouped depends on what else is lost, so join_unread_nodes() does it.
constexpr Rule unread_node_rule{
    .name = "unread_node",
    .kind = FindingKind::unreachable,
    .fires =
        "A node was found, but its error counters could not be read. More than 16 such nodes are one "
        "finding, or more than 2 if a link between switches was lost.",
    .matters =
        "Its ports were not checked. Counter queries are sent to the node's address (LID), so they depend on "
        "the subnet manager's routes.",
    .advice = "Check its route, and try a longer -t. Then look in its kernel log.",
    .word = word_unread_node,
    .follows = {Cause::lossy_path, Cause::broken_route},
    // Many at once are victims of the routes, and a single one may still carry its traffic.
    .drains = never,
    .needs = Needs::counters,
    .patience = once_settled,
    .group_is_one_fault = true,
};

constexpr Rule stale_topology_rule{
    .name = "stale_topology",
    .kind = FindingKind::unreachable,
    .fires = "An address (LID) leads to a different node than the cache or the discovery said.",
    .matters = "The counters at that LID are another node's, so they were not used.",
    .advice = "Write a new cache, or run again.",
    .word = word_unread,
    .groups = {as_flood},
    .needs = Needs::counters,
    .patience = once_settled,
};

/// A lost name or detail is a problem of the sweep; only lost error counters leave a port unjudged.
bool leaves_errors_unread(const Sweep& sweep, const Gap& gap) {
  const NodeRef node = sweep.node_of(gap);
  if (gap.attribute.ends_with("Details")) return false;
  if (!node) return true;
  const auto ports = node.ports();
  return gap.attribute != "NodeDescription" && std::any_of(ports.begin(), ports.end(), [&](PortRef port) {
           const bool has_errors =
               sweep.sample(port)[PortCounter::link_downed] || sweep.sample(port)[PortCounter::symbol_errors];
           return sweep.selected.contains(port) && (!gap.port || port->number == *gap.port) && !has_errors;
         });
}

Findings find_unread_nodes(const Facts& facts) {
  Findings findings;
  std::set<std::pair<std::optional<Guid>, std::string_view>> seen;
  // A port that shares its LID is unread for that reason.
  for (const Gap* gap : facts.gaps({GapKind::duplicate_lid})) seen.emplace(gap->guid, gap->name);
  for (const Gap* gap : facts.gaps({GapKind::node_query, GapKind::counter_query, GapKind::stale_lid})) {
    // One chip's counters do not make up for another's.
    const NodeRef read = facts.as_read.node_of(*gap);
    if (!leaves_errors_unread(read && read->plane != 0 ? facts.as_read : facts.sweep, *gap) ||
        !seen.emplace(gap->guid, gap->name).second)
      continue;
    const Rule& rule = gap->kind == GapKind::stale_lid ? stale_topology_rule : unread_node_rule;
    findings.emplace_back(rule, Severity::warning, facts.place_of(*gap)).detail = Unread{&facts.sweep, gap};
  }
  return findings;
}

/// Routes may still lead into a lost switch, or a lost cable between switches.
bool may_break_routes(const Finding& finding) {
  const Cause cause = finding.rule->cause;
  const bool is_between_switches = finding.ends.size() == 2 && finding.ends[1].is_switch();
  return cause == Cause::broken_route || (cause == Cause::lost_switch && !is_silent_host(finding)) ||
         (cause == Cause::lost_cable && is_between_switches);
}

}  // namespace

const FabricFamily unread_nodes_family{{&unread_node_rule, &stale_topology_rule}, find_unread_nodes};

void join_unread_nodes(Findings& findings) {
  if (std::ranges::find(findings, &unread_node_rule, &Finding::rule) == findings.end()) return;
  constexpr size_t most_separate_after_a_loss = 2;
  const bool routes_are_suspect = std::ranges::any_of(findings, may_break_routes);
  const Group flood{.fewest = (routes_are_suspect ? most_separate_after_a_loss : most_separate_findings) + 1};
  join_alike(findings, [](const Finding& each) {
    return each.rule == &unread_node_rule ? by_host(each) : std::nullopt;
  });
  join_alike(findings, [&](const Finding& each) {
    return each.rule == &unread_node_rule ? std::optional(flood) : std::nullopt;
  });
  for (Finding& finding : findings) {
    if (finding.rule != &unread_node_rule) continue;
    std::any_cast<Unread&>(finding.detail).may_have_lost_route = routes_are_suspect;
    if (!routes_are_suspect && finding.member_count() > most_separate_findings && !finding.acknowledged)
      finding.severity = Severity::critical;
  }
}

}  // namespace rdmakit
