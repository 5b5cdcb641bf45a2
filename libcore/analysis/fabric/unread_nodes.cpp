#include <cmath>
#include <set>

#include "analysis/fabric/facts.hpp"

namespace rdmakit {
namespace {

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

void add_lossy_path(const Sweep& sweep, FabricFindings& findings) {
  constexpr double noticeable = 0.02;
  constexpr double serious = 0.05;
  // One host's bad cable loses only what is sent to that host's agents.
  constexpr uint64_t fewest_agents = 4;
  const QueryLosses& losses = sweep.losses;
  if (losses.agents < fewest_agents || losses.lost == 0 || losses.sent == 0) return;
  const double share = static_cast<double>(losses.lost) / static_cast<double>(losses.sent);
  if (share < noticeable) return;
  FabricFinding& finding = findings.emplace_back(
      FabricRule::lossy_management, share >= serious ? Severity::warning : Severity::info, FabricEnds());
  finding.measure(whole_fabric(), "share_lost", share, noticeable)
      .measure(whole_fabric(), "queries_sent", losses.sent);
  finding.measure(whole_fabric(), "failures_by_chance",
                  static_cast<double>(losses.sent) * std::pow(share, losses.tries));
}

}  // namespace

FabricFindings find_unread_nodes(const Facts& facts) {
  FabricFindings findings;
  add_lossy_path(facts.sweep, findings);
  std::set<std::pair<std::optional<Guid>, std::string_view>> seen;
  // A port that shares its LID is unread for that reason.
  for (const Gap* gap : facts.gaps({GapKind::duplicate_lid})) seen.emplace(gap->guid, gap->name);
  for (const Gap* gap : facts.gaps({GapKind::node_query, GapKind::counter_query, GapKind::stale_lid})) {
    if (!leaves_errors_unread(facts.sweep, *gap) || !seen.emplace(gap->guid, gap->name).second) continue;
    const FabricRule rule =
        gap->kind == GapKind::stale_lid ? FabricRule::stale_topology : FabricRule::unread_node;
    findings.emplace_back(rule, Severity::warning, facts.place_of(*gap)).gap = gap;
  }
  return findings;
}

}  // namespace rdmakit
