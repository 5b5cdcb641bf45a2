#include <algorithm>
#include <set>
#include <utility>

#include "analysis/plan/planned_cabling.hpp"
#include "analysis/shape/rail_pattern.hpp"
#include "analysis/share.hpp"
#include "model/fabric/naming.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/repairs.hpp"

namespace rdmakit {

// Adapters that are not on the leaf on which the hosts beside them have theirs.
namespace {

struct StrayRails {
  struct Stray {
    PortRef port;
    NodeRef due_leaf;
    size_t hosts_that_agree = 0;
  };

  const Facts* facts = nullptr;
  std::vector<Stray> strays;
  bool is_unmistakable = false;
  bool is_on_right_rail = false;
  PlugMoves moves;
};

Sentences word_rail(const Finding& finding) {
  if (finding.ends.empty()) {
    const std::vector<std::string> hosts = finding.hosts();
    return {fmt::format("{} differ from the rail pattern, perhaps on purpose: {}.",
                        counted(hosts.size(), "host"), short_hostlist(hosts))};
  }
  const auto& found = finding.detail_as<StrayRails>();
  const PanelNames names(found.facts->evidence);
  std::vector<std::string> sentences;
  sentences.reserve(found.strays.size());
  for (const auto& [port, due_leaf, hosts] : found.strays) {
    sentences.push_back(fmt::format("{} is on {}, while {} beside it have that adapter on {}.",
                                    node_text(port.node()), names.box(port.peer().node()),
                                    counted(hosts, "host"), names.box(due_leaf)));
  }
  if (found.is_on_right_rail)
    return {join(sentences, " "),
            "Nothing, if that leaf had no free port. Its traffic to its neighbours crosses the spines."};
  if (found.moves.empty()) return {join(sentences, " ")};
  return {join(sentences, " "), "Check that the host numbers its adapters as the others do. " +
                                    repair_by_moves(*found.facts, found.moves).text};
}

std::optional<Repair> repair_rail(const Finding& finding) {
  const auto& found = finding.detail_as<StrayRails>();
  return found.moves.empty() ? std::nullopt : std::optional(repair_by_moves(*found.facts, found.moves));
}

constexpr Rule rail_rule{
    .name = "rail",
    .kind = FindingKind::miscabled,
    .fires =
        "An adapter is on the wrong rail: the other hosts on its leaf switch connect an adapter of another "
        "name there. It is a warning if at least four hosts, and two in three of those beside it, agree on "
        "all rails, and either this host's cables are swapped or it has two on one rail and none on another. "
        "It is info if the host may just number its adapters differently, or if the adapter is on another "
        "leaf of the right rail. Adapters that --expect lists are not compared.",
    .matters =
        "Libraries such as NCCL pair adapter N of each host with adapter N of the others. On the wrong rail, "
        "that traffic has to cross the spine switches.",
    .advice =
        "Check that the host numbers its adapters as the others do, and then move the cable to its rail.",
    .word = word_rail,
    .groups = {as_background},
    .stands_alone = true,
    .repair = repair_rail,
};

constexpr size_t fewest_hosts_for_a_rail = 4;

/// The host has the adapter that belongs there too, so numbering does not explain it. One that has fewer
/// adapters than its neighbours may be a server that was never meant to follow the rails.
bool is_doubled(const RailPattern& pattern, const HostRails& host, const Rail& stray) {
  const LeafPattern& here = pattern.of(stray.leaf);
  return host.size() > here.fellow_leaves().size() && std::ranges::any_of(host, [&](const Rail& other) {
           return other.leaf == stray.leaf && here.is_usual(other.name);
         });
}

/// Where hosts number their adapters at random, one name can still be common on a leaf by chance. Only hosts
/// that agree on every rail show that the site has rails at all.
bool has_rails_around(const RailPattern& pattern, const HostRails& host, const HostRails& mended,
                      NodeRef leaf) {
  constexpr Share most{2, 3};
  const Consensus<bool> alike = pattern.cabled_like(mended, host, leaf);
  return alike.count_of(true) >= fewest_hosts_for_a_rail &&
         most.is_reached(alike.count_of(true), alike.size());
}

StrayRails strays_by_order(const RailPattern& pattern, const HostRails& host) {
  constexpr Share clearly_rare{1, 4};
  StrayRails found;
  HostRails mended = host;
  std::multiset<NodeRef> taken;
  std::multiset<NodeRef> due;
  bool all_are_clear = true;
  bool all_are_doubled = true;
  for (Rail& rail : mended) {
    const LeafPattern& here = pattern.of(rail.leaf);
    if (!here.is_rare(rail.name)) continue;
    const NodeRef leaf = pattern.leaf_for(rail.name, rail.leaf);
    // A name that no rail has shows that this host counts its adapters in another way.
    if (!leaf) return {};
    found.strays.push_back({rail.port, leaf, pattern.of(leaf).adapters.count_of(rail.name)});
    all_are_clear = all_are_clear &&
                    !clearly_rare.is_exceeded(here.adapters.count_of(rail.name), here.adapters.agreeing());
    all_are_doubled = all_are_doubled && is_doubled(pattern, host, rail);
    taken.insert(std::exchange(rail.leaf, leaf));
    due.insert(leaf);
  }
  const auto is_on_orderly_leaf = [&](const Rail& rail) {
    return pattern.of(rail.leaf).is_orderly(host.size());
  };
  if (found.strays.empty() || !std::ranges::all_of(host, is_on_orderly_leaf)) return {};
  const bool have_traded = taken == due;
  found.is_unmistakable = all_are_clear && (have_traded || all_are_doubled) &&
                          has_rails_around(pattern, host, mended, found.strays[0].due_leaf);
  if (have_traded && found.strays.size() == 2)
    found.moves = {{found.strays[0].port, found.strays[1].port},
                   {found.strays[1].port, found.strays[0].port}};
  return found;
}

/// An adapter on a leaf of its rail that serves other hosts than the leaves of its siblings do.
StrayRails stray_by_leaves(const RailPattern& pattern, const HostRails& host) {
  constexpr size_t fewest_rails = 3;
  const auto is_apart = [&](const Rail& rail) {
    const LeafPattern& here = pattern.of(rail.leaf);
    return here.adapters.agreeing() >= fewest_hosts_for_a_rail &&
           std::ranges::all_of(host, [&](const Rail& other) {
             return &other == &rail || (other.leaf != rail.leaf && here.shared_hosts.contains(other.leaf) &&
                                        here.shared_hosts.at(other.leaf) == 1);
           });
  };
  if (host.size() < fewest_rails || std::ranges::count_if(host, is_apart) != 1) return {};
  const Rail& stray = *std::ranges::find_if(host, is_apart);
  const NodeRef leaf = pattern.leaf_for(stray.name, host[&stray == host.data() ? 1 : 0].leaf);
  if (!leaf) return {};
  return {.strays = {{stray.port, leaf, pattern.of(leaf).adapters.count_of(stray.name)}},
          .is_on_right_rail = true};
}

/// The expected cabling says that it is meant, or the cable has just moved and has a finding of its own.
bool is_told_otherwise(const Facts& facts, PortRef port) {
  const PortRef planned = facts.planned(port);
  if (!planned) return false;
  const auto& plan = facts.evidence.plan;
  const bool is_meant =
      facts.evidence.expected != nullptr && (!plan || !plan->any_adapter.contains(planned.node().id()));
  return is_meant || planned.peer() != facts.planned(port.peer());
}

Finding rail_finding(const Facts& facts, StrayRails found) {
  Finding finding(rail_rule, found.is_unmistakable ? Severity::warning : Severity::info,
                  facts.ends_of(link_of(found.strays[0].port)));
  for (const StrayRails::Stray& stray : found.strays) {
    if (found.strays.size() > 1) finding.members.push_back(facts.ends_of(link_of(stray.port)));
    finding.measure(facts.place(stray.port), "hosts_that_agree", stray.hosts_that_agree);
  }
  // What a plan says ranks before what the pattern only suggests.
  finding.weight = -1;
  found.facts = &facts;
  finding.detail = std::move(found);
  return finding;
}

Findings find_stray_rails(const Facts& facts) {
  const RailPattern pattern(facts);
  Findings findings;
  for (const HostRails& host : pattern.hosts()) {
    StrayRails found = strays_by_order(pattern, host);
    if (found.strays.empty()) found = stray_by_leaves(pattern, host);
    const auto is_selected = [&](const auto& stray) {
      return facts.sweep.selected.contains_any({stray.port, stray.port.peer()});
    };
    const auto is_excused = [&](const auto& stray) { return is_told_otherwise(facts, stray.port); };
    if (std::ranges::any_of(found.strays, is_selected) && std::ranges::none_of(found.strays, is_excused))
      findings.push_back(rail_finding(facts, std::move(found)));
  }
  return findings;
}

}  // namespace

const FabricFamily rails_family{{&rail_rule}, find_stray_rails};

}  // namespace rdmakit
