// Cables that LLDP shows to lead elsewhere than the plan or the other hosts say.
#include <algorithm>
#include <map>
#include <set>

#include "analysis/cabling/stray_rails.hpp"
#include "base/hostlist.hpp"
#include "check/group.hpp"
#include "rules/fleet/common.hpp"
#include "rules/fleet/families.hpp"

namespace rdmakit {
namespace {

std::string swap_advice(const Neighbour& a, const Neighbour& b) {
  return fmt::format("Swap the cables in {} and {}.", place_of(a).text(), place_of(b).text());
}

Sentences word_several_cables(const Finding& group, std::string_view what) {
  const Sentences first = group.parts[0].sentences();
  return {fmt::format("{} {}. {}{}", hosts_text(group.hosts()), what, first.evidence,
                      switch_ports_sentence(group)),
          first.advice};
}

struct HeardStrays : StrayRails {
  const HeardCabling* cabling = nullptr;
};

Sentences word_heard_rail(const Finding& finding) {
  if (finding.is_group)
    return word_several_cables(finding, "differ from the rail pattern, perhaps on purpose");
  const auto& found = finding.detail_as<HeardStrays>();
  const auto& cables = found.cabling->cables;
  std::vector<std::string> sentences;
  sentences.reserve(found.strays.size());
  for (const auto& [cable, due_leaf, hosts] : found.strays) {
    sentences.push_back(fmt::format("{} {} is on {}, while {} beside it have that adapter on {}.",
                                    cables[cable].host->short_name(), cables[cable].port->name(),
                                    place_of(*cables[cable].neighbour).text(), counted(hosts, "host"),
                                    found.cabling->leaves[due_leaf]->title()));
  }
  if (found.is_on_right_rail)
    return {join(sentences, " "),
            "Nothing, if that leaf had no free port. Its traffic to its neighbours crosses the spines."};
  return {join(sentences, " "), found.are_swapped ? swap_advice(*cables[found.strays[0].cable].neighbour,
                                                                *cables[found.strays[1].cable].neighbour)
                                                  : ""};
}

constexpr Rule rail_rule{
    .name = "rail",
    .kind = FindingKind::miscabled,
    .fires =
        "With LLDP: an adapter is on a leaf switch on which the other hosts have another adapter. It is "
        "graded like "
        "the fabric's rule of this name. Cables that --expect lists are not compared.",
    .matters =
        "Libraries such as NCCL pair adapter N of each host with adapter N of the others. On the wrong rail, "
        "that traffic has to cross the spine switches, or finds no way at all.",
    .advice = "Move the cable to its rail.",
    .word = word_heard_rail,
    .groups = {as_background},
    .cover = cover_on_host,
    .closing = Closing::not_kept,
};

using WrongPorts = std::vector<const PlannedPort*>;

Sentences word_unplanned_cable(const Finding& finding) {
  if (finding.is_group) return {word_several_cables(finding, "are not cabled as planned").evidence};
  const auto& ports = finding.detail_as<WrongPorts>();
  std::vector<std::string> sentences;
  sentences.reserve(ports.size());
  for (const PlannedPort* each : ports) {
    sentences.push_back(fmt::format("{} {} is on {}, and line {} of the plan has it on {}.",
                                    each->host->short_name(), each->port->name(),
                                    place_of(*each->heard).text(), each->cable->line.number,
                                    trim(each->far->device + " " + each->far->port)));
  }
  return {join(sentences, " "), ports.size() == 2 ? swap_advice(*ports[0]->heard, *ports[1]->heard) : ""};
}

constexpr Rule wrong_cable_rule{
    .name = "wrong_cable",
    .kind = FindingKind::miscabled,
    .fires =
        "With --expect: a port has heard another switch port than the plan has for it. Two cables that are "
        "swapped are one finding. It drains no host that is on its planned switch.",
    .matters =
        "A switch port's subnet and settings are meant for another adapter, and job placement relies on the "
        "planned shape.",
    .advice = "Move the cable, or correct the plan.",
    .word = word_unplanned_cable,
    .groups = {[](const Finding&) { return std::optional(Group{.fewest = most_separate_findings / 2}); }},
    .drains = [](const Finding& finding) { return finding.weight > 0; },
    .cover = cover_on_host,
    .closing = Closing::not_kept,
};

constexpr Rule slower_than_planned_rule{
    .name = "slower_than_planned",
    .kind = FindingKind::degraded,
    .fires = "With --expect: a port that has heard its switch is slower than the plan says.",
    .matters = "A job runs at the pace of its slowest link.",
    .advice = "Check the cable's type, and the speed that its switch port is set to.",
    .word =
        [](const Finding& finding) {
          const Measurement& rate = finding.measured("gbps");
          return Sentences{fmt::format("{}: {} Gb/s, and the plan has {}.{}", hosts_text(finding.hosts()),
                                       rate.value.text(), rate.limit.text(), switch_ports_sentence(finding))};
        },
    .groups = {[](const Finding& finding) {
      const Measurement& rate = finding.measured("gbps");
      return std::optional(Group{rate.value.text() + " " + rate.limit.text()});
    }},
    .cover = cover_on_host,
    .closing = Closing::not_kept,
};

Finding finding_on_cables(const Rule& rule, Severity severity, const std::vector<HeardCable>& cables) {
  Finding finding(rule, severity, cables[0].ends());
  for (const HeardCable& cable : cables) {
    if (cables.size() > 1) finding.members.push_back(cable.ends());
  }
  return finding;
}

void add_stray_rails(const FleetFacts& facts, Findings& findings) {
  std::set<const Neighbour*> planned;
  if (facts.plan) {
    for (const PlannedPort& each : facts.plan->ports) {
      if (!each.is_any_adapter || !each.is_right) planned.insert(each.heard);
    }
  }
  for (StrayRails& found : find_stray_rails(facts.cabling.rails)) {
    std::vector<HeardCable> cables;
    for (const StrayRails::Stray& stray : found.strays) cables.push_back(facts.cabling.cables[stray.cable]);
    if (std::ranges::any_of(cables,
                            [&](const HeardCable& cable) { return planned.contains(cable.neighbour); }))
      continue;
    findings.push_back(
        finding_on_cables(rail_rule, found.is_unmistakable ? Severity::warning : Severity::info, cables));
    findings.back().detail = HeardStrays{std::move(found), &facts.cabling};
  }
}

void add_wrong_cables(const PlannedPorts& plan, Findings& findings) {
  const auto switch_key = [](const std::string& name) { return to_lower(without_domain(name)); };
  std::multimap<std::string, const PlannedPort*> by_heard_switch;
  for (const PlannedPort& each : plan.ports) {
    if (!each.is_right) by_heard_switch.emplace(switch_key(each.heard->title()), &each);
  }
  std::set<const PlannedPort*> told;
  for (const PlannedPort& each : plan.ports) {
    if (each.is_right || !told.insert(&each).second) continue;
    WrongPorts ports{&each};
    std::vector<HeardCable> cables{{each.host, each.port, each.heard}};
    for (auto [entry, last] = by_heard_switch.equal_range(switch_key(each.far->device));
         entry != last && ports.size() < 2; ++entry) {
      const PlannedPort& other = *entry->second;
      if (!is_same_port(*each.far, *other.heard) || !is_same_port(*other.far, *each.heard) ||
          !told.insert(&other).second)
        continue;
      ports.push_back(&other);
      cables.push_back({other.host, other.port, other.heard});
    }
    Finding& finding = findings.emplace_back(finding_on_cables(wrong_cable_rule, Severity::warning, cables));
    finding.weight = is_same_port({.device = each.far->device}, *each.heard) ? 0 : 1;
    finding.detail = std::move(ports);
  }
}

void add_slow_cables(const PlannedPorts& plan, Findings& findings) {
  for (const PlannedPort& each : plan.ports) {
    const auto gbps = parse_real(each.port->setting("gbps"));
    if (!gbps || !each.gbps) continue;
    // A bond has the sum of its members' rates.
    const double own = *gbps / static_cast<double>(std::max<size_t>(each.port->links.size(), 1));
    if (own >= *each.gbps) continue;
    Finding& finding = findings.emplace_back(
        finding_on_cables(slower_than_planned_rule, Severity::warning, {{each.host, each.port, each.heard}}));
    finding.measure(finding.ends[0], "gbps", own, each.gbps);
  }
}

Findings find_miscabled_hosts(const FleetFacts& facts) {
  Findings findings;
  if (facts.plan) {
    add_wrong_cables(*facts.plan, findings);
    add_slow_cables(*facts.plan, findings);
  }
  add_stray_rails(facts, findings);
  return findings;
}

}  // namespace

const FleetFamily heard_cables_family{{&rail_rule, &wrong_cable_rule, &slower_than_planned_rule},
                                      find_miscabled_hosts};

}  // namespace rdmakit
