// XDR cables and switches that do not have all their planes alike.

#include "rules/fabric/planes.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <set>

#include "analysis/shape/plane_faults.hpp"
#include "base/text.hpp"
#include "check/group.hpp"
#include "model/fabric/naming.hpp"
#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/past.hpp"
#include "rules/fabric/sentences.hpp"

namespace rdmakit {
namespace {

/// "plane 2", or "planes 2, 3".
std::string planes_text(PlaneSet planes) {
  return fmt::format("plane{} {}", std::has_single_bit(planes) ? "" : "s",
                     fmt::join(planes_in(planes), ", "));
}

void mark_planes(Finding& finding, PlaneSet planes) {
  for (Place& end : finding.ends) end.set_plane(planes_in(planes).at(0));
  finding.remarks.measurements.push_back(
      {finding.ends.at(0), "bad_planes", fmt::format("{}", fmt::join(planes_in(planes), " "))});
}

struct BadPlanes {
  std::string evidence;
};

Sentences word_bad_planes(const Finding& finding) {
  if (!finding.is_group) return {finding.detail_as<BadPlanes>().evidence};
  return {fmt::format("{} have this fault: {}. The first: {}", counted(finding.member_count(), "cable"),
                      some_members(finding), finding.detail_as<BadPlanes>().evidence),
          "So many cables do not fail alike. Check what they share, such as a switch or a kind of module."};
}

std::optional<Group> planes_as_flood(const Finding& finding) {
  return Group{finding.remarks.measurements.back().value.text(), most_separate_findings + 1};
}

constexpr Rule missing_plane_rule{
    .name = "missing_plane",
    .kind = FindingKind::degraded,
    .fires = "An XDR cable is up, but one of its planes is down, or nothing answers across that plane.",
    .method =
        "Chips belong to one switch if they are named like MF0;leaf1:Q3400_RA/U2, or are four Quantum-3 "
        "chips with one system GUID. The same port number on each is taken for one cable. Each plane may "
        "repeat the same error, so a cable has the count of its worst plane, and never their sum.",
    .matters = "Each plane carries a quarter or a half of the cable's bandwidth, and routes of its own.",
    .advice = "Reseat and clean both ends; if the plane stays down, replace the cable.",
    .word = word_bad_planes,
    .groups = {planes_as_flood},
    .patience = once_settled,
};

constexpr Rule unequal_planes_rule{
    .name = "unequal_planes",
    .kind = FindingKind::degraded,
    .fires = "One plane of an XDR cable is slower than another, or is not active while another is.",
    .matters = "Traffic is spread over all planes, so the worst of them sets the pace.",
    .advice = "If it is not active, look in the subnet manager's log. Otherwise reseat and clean both ends.",
    .word = word_bad_planes,
    .groups = {planes_as_flood},
    .patience = once_settled,
};

constexpr Rule crossed_planes_rule{
    .name = "crossed_planes",
    .kind = FindingKind::miscabled,
    .fires = "One plane of an XDR cable leads to another plane, or to another port than the rest do.",
    .matters = "Each plane is routed as a network of its own, so traffic on these links goes astray.",
    .advice = "Check the polarity of the fibres, and any splitter or patch panel on the way.",
    .word = word_bad_planes,
    .groups = {planes_as_flood},
};

Sentences word_missing_chip(const Finding& finding) {
  const std::string& planes = finding.detail_as<BadPlanes>().evidence;
  if (!finding.is_group)
    return {fmt::format("No chip of this switch was found for {}, so all of its cables lack that.", planes)};
  return {
      fmt::format("No chip was found for {} in {}: {}.", planes, counted(finding.member_count(), "switch"),
                  some_members(finding)),
      "Planes are reached through the management ring inside a switch. Check that of this host's own switch, "
      "or read the fabric through another plane."};
}

constexpr Rule missing_chip_rule{
    .name = "missing_chip",
    .kind = FindingKind::degraded,
    .fires = "An XDR switch has a chip for each plane, and one of them was not found.",
    .matters = "All cables of the switch have lost that plane, or it could not be checked.",
    .advice = "Look at the switch's console and log. Its cables are not at fault.",
    .word = word_missing_chip,
    .groups = {[](const Finding& finding) {
      return std::optional(Group{finding.remarks.measurements.back().value.text()});
    }},
    .drains = never,
    .patience = once_settled,
};

std::string missing_planes_text(const PlaneFaults& faults) {
  std::vector<std::string> causes;
  for (const auto& [planes, of_one, of_many] :
       {std::tuple(faults.down, "is down", "are down"),
        std::tuple(faults.silent, "is up, but nothing answers across it",
                   "are up, but nothing answers across them")}) {
    if (planes != 0)
      causes.push_back(
          fmt::format("{} {}", planes_text(planes), std::has_single_bit(planes) ? of_one : of_many));
  }
  return fmt::format("It has {} of {} planes: {}.",
                     std::popcount(faults.joined) + std::popcount(faults.crossed), faults.due,
                     join(causes, ", and "));
}

std::string unequal_planes_text(const PlanePorts& near, const PlaneFaults& faults) {
  const auto text_of = [&](unsigned plane) {
    const Link link = link_of(near.by_plane.at(plane - 1));
    const PortRef waiting = link.near->may_carry_traffic() ? link.far : link.near;
    if (!waiting->may_carry_traffic())
      return fmt::format("plane {} is in state {}", plane, to_string(waiting->state));
    return fmt::format("plane {} runs at {}", plane, link.rate() ? link.rate()->text() : "an unknown rate");
  };
  std::vector<std::string> clauses;
  for (const unsigned plane : planes_in(faults.behind)) clauses.push_back(text_of(plane));
  return fmt::format("Its planes differ: {}, while {}.", join(clauses, ", "), text_of(faults.best));
}

std::string crossed_planes_text(const Facts& facts, const PlaneFaults& faults) {
  std::vector<std::string> clauses;
  const auto text_of = [&](PortRef port) {
    const PortRef end = facts.cable_end(port);
    const std::string place = end.node()->is_switch() ? port_text(end) : node_text(end.node());
    return plane_of(port) != 0 ? fmt::format("plane {} of {}", plane_of(port), place) : place;
  };
  for (const PortRef port : faults.strays)
    clauses.push_back(fmt::format("{} leads to {}", text_of(port), text_of(port.peer())));
  return fmt::format("Its planes are crossed: {}.", join(clauses, ", and "));
}

class PlaneJudge {
 public:
  explicit PlaneJudge(const Facts& facts) : facts_(facts), folded_(facts.folded->now()) {}

  Findings run() && {
    for (const NodeRef node : facts_.sweep.topology->nodes()) {
      const PlaneSet planes =
          node->is_switch() && facts_.sweep.whole ? missing_chips_of(folded_, node) : PlaneSet();
      if (planes != 0 && facts_.sweep.selected.contains_any(node.ports()))
        add(missing_chip_rule, {facts_.place(node)}, planes, planes_text(planes));
    }
    for (const Link& link : facts_.links) judge(link, plane_faults_of(folded_, link));
    return std::move(findings_);
  }

 private:
  Finding& add(const Rule& rule, Places ends, PlaneSet planes, std::string evidence) {
    Finding& finding = findings_.emplace_back(rule, Severity::warning, std::move(ends));
    finding.weight = std::popcount(planes);
    finding.detail = BadPlanes{std::move(evidence)};
    add_beginning(finding, facts_.evidence, finding.ends, {EventKind::rate_change});
    if (finding.ends[0].port()) add_cable_remarks(finding, facts_, CableFault::other);
    mark_planes(finding, planes);
    return finding;
  }

  void judge(const Link& link, const PlaneFaults& faults) {
    if (const PlaneSet lost = faults.down | faults.silent; lost != 0) {
      Finding& finding = add(missing_plane_rule, facts_.ends_of(link), lost, missing_planes_text(faults));
      finding.measure(finding.ends[0], "planes", faults.due - planes_in(lost).size(), faults.due);
    }
    if (faults.behind != 0) {
      add(unequal_planes_rule, facts_.ends_of(link), faults.behind,
          unequal_planes_text(folded_.planes_at(link.near), faults));
    }
    if (faults.crossed == 0 || !crossed_.insert(link.near).second) return;
    Finding& finding =
        add(crossed_planes_rule, facts_.ends_of(link), faults.crossed, crossed_planes_text(facts_, faults));
    // The cable that it has traded a plane with is the same fault.
    for (const PortRef stray : faults.strays) {
      const Link other = link_of(facts_.cable_end(stray.peer()));
      if (crossed_.insert(other.near).second) finding.members.push_back(facts_.ends_of(other));
    }
  }

  const Facts& facts_;
  const FoldedSweep& folded_;
  Findings findings_;
  std::set<PortRef> crossed_;
};

Findings find_plane_faults(const Facts& facts) {
  return facts.folded ? PlaneJudge(facts).run() : Findings();
}

/// Nothing unless each measurement tells the planes apart.
PlaneSet planes_behind(const Finding& finding, const Facts& facts) {
  PlaneSet planes = 0;
  for (const Measurement& each : finding.measurements) {
    const PortRef end = facts.present(facts.port_at(each.at));
    if (!end || facts.folded->now().planes_at(end).due == 0) continue;
    const PlanePorts& ports = facts.folded->now().planes_at(end);
    if (const auto counter = each.counter != nullptr ? find_port_counter(each.name) : std::nullopt) {
      planes |= ports.risen.at(static_cast<size_t>(*counter));
    } else if (finding.rule->needs == Needs::bit_errors || finding.rule->needs == Needs::modules) {
      planes |= finding.rule->needs == Needs::modules ? ports.darkest : ports.worst_signal;
    }
  }
  return planes;
}

void move_to_whole_cables(Finding& finding, const Facts& facts) {
  for (Place& end : finding.ends) {
    const PortRef port = facts.port_at(end);
    const NodeRef node = facts.node_at(end);
    const unsigned plane = port ? plane_of(port) : node->plane;
    end = port ? facts.place(facts.cable_end(port)) : facts.place(facts.present(node));
    end.set_plane(plane);
  }
}

}  // namespace

const FabricFamily planes_family{
    {&missing_plane_rule, &unequal_planes_rule, &crossed_planes_rule, &missing_chip_rule}, find_plane_faults};

void name_planes(Findings& findings, const Facts& facts) {
  if (!facts.folded) return;
  for (Finding& finding : findings) {
    if (finding.rule->needs == Needs::routes) move_to_whole_cables(finding, facts);
    const bool is_about_a_cable = finding.ends.size() == 2 && finding.rule->kind != FindingKind::environment;
    const PlaneSet planes = is_about_a_cable ? planes_behind(finding, facts) : PlaneSet();
    if (planes == 0 || planes == all_ones(most_planes)) continue;
    mark_planes(finding, planes);
    finding.remarks.sentences.push_back(fmt::format("It is on {}.", planes_text(planes)));
  }
}

}  // namespace rdmakit
