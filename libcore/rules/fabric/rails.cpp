#include <algorithm>
#include <utility>

#include "analysis/cabling/stray_rails.hpp"
#include "analysis/plan/planned_cabling.hpp"
#include "base/hostlist.hpp"
#include "model/fabric/naming.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/repairs.hpp"

namespace rdmakit {

// Adapters that are not on the leaf on which the hosts beside them have theirs.
namespace {

struct StrayCables : StrayRails {
  const Facts* facts = nullptr;

  PortRef port(const Stray& stray) const {
    return {*facts->sweep.topology, static_cast<PortId>(stray.cable)};
  }
  NodeRef due_leaf(const Stray& stray) const {
    return {*facts->sweep.topology, static_cast<NodeId>(stray.due_leaf)};
  }
  Repair swap() const {
    return repair_by_moves(*facts, {{port(strays[0]), port(strays[1])}, {port(strays[1]), port(strays[0])}});
  }
};

Sentences word_rail(const Finding& finding) {
  if (finding.ends.empty()) {
    const std::vector<std::string> hosts = finding.hosts();
    return {fmt::format("{} differ from the rail pattern, perhaps on purpose: {}.",
                        counted(hosts.size(), "host"), short_hostlist(hosts))};
  }
  const auto& found = finding.detail_as<StrayCables>();
  const PanelNames names(found.facts->evidence);
  std::vector<std::string> sentences;
  sentences.reserve(found.strays.size());
  for (const StrayRails::Stray& stray : found.strays) {
    const PortRef port = found.port(stray);
    sentences.push_back(fmt::format("{} is on {}, while {} beside it have that adapter on {}.",
                                    node_text(port.node()), names.box(port.peer().node()),
                                    counted(stray.hosts_that_agree, "host"),
                                    names.box(found.due_leaf(stray))));
  }
  if (found.is_on_right_rail)
    return {join(sentences, " "),
            "Nothing, if that leaf had no free port. Its traffic to its neighbours crosses the spines."};
  if (!found.are_swapped) return {join(sentences, " ")};
  return {join(sentences, " "),
          "Check that the host numbers its adapters as the others do. " + found.swap().text};
}

std::optional<Repair> repair_rail(const Finding& finding) {
  const auto& found = finding.detail_as<StrayCables>();
  return found.are_swapped ? std::optional(found.swap()) : std::nullopt;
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
    .method =
        "It goes by the adapters' names, such as mlx5_0, and learns for each leaf which name belongs there.",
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

/// The expected cabling says that it is meant, or the cable has just moved and has a finding of its own.
bool is_told_otherwise(const Facts& facts, PortRef port) {
  const PortRef planned = facts.planned(port);
  if (!planned) return false;
  const auto& plan = facts.evidence.plan;
  const bool is_meant =
      facts.evidence.expected != nullptr && (!plan || !plan->any_adapter.contains(planned.node().id()));
  return is_meant || planned.peer() != facts.planned(port.peer());
}

Finding rail_finding(const Facts& facts, StrayCables found) {
  Finding finding(rail_rule, found.is_unmistakable ? Severity::warning : Severity::info,
                  facts.ends_of(link_of(found.port(found.strays[0]))));
  for (const StrayRails::Stray& stray : found.strays) {
    if (found.strays.size() > 1) finding.members.push_back(facts.ends_of(link_of(found.port(stray))));
    finding.measure(facts.place(found.port(stray)), "hosts_that_agree", stray.hosts_that_agree);
  }
  // What a plan says ranks before what the pattern only suggests.
  finding.weight = -1;
  finding.detail = std::move(found);
  return finding;
}

std::vector<HostRails> rails_on_fabric(const Facts& facts) {
  std::vector<HostRails> hosts;
  for (const auto& [name, ports] : facts.rails_by_host()) {
    HostRails& host = hosts.emplace_back();
    for (const PortRef port : ports)
      host.push_back({index_of(port.id()), index_of(port.peer().node().id()), rail_name(port)});
  }
  return hosts;
}

Findings find_rail_faults(const Facts& facts) {
  Findings findings;
  for (StrayRails& strays : find_stray_rails(rails_on_fabric(facts))) {
    StrayCables found{std::move(strays), &facts};
    const auto is_selected = [&](const auto& stray) {
      return facts.sweep.selected.contains_cable(found.port(stray));
    };
    const auto is_excused = [&](const auto& stray) { return is_told_otherwise(facts, found.port(stray)); };
    if (std::ranges::any_of(found.strays, is_selected) && std::ranges::none_of(found.strays, is_excused))
      findings.push_back(rail_finding(facts, std::move(found)));
  }
  return findings;
}

}  // namespace

const FabricFamily rails_family{{&rail_rule}, find_rail_faults};

}  // namespace rdmakit
