#include <algorithm>
#include <map>
#include <set>

#include "analysis/share.hpp"
#include "model/fabric/addresses.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/past.hpp"
#include "rules/fabric/sentences.hpp"

namespace rdmakit {

// Ports that cannot be reached for what the subnet manager has, or has not, given them.
namespace {

struct SharedGuid {
  std::string guid;
  NodeRef other;
};

Sentences word_duplicate_guid(const Finding& finding) {
  const auto& [guid, other] = finding.detail_as<SharedGuid>();
  return {fmt::format("The node beyond this port has the same GUID, {}, as {}.", guid,
                      other ? other->name : "another node")};
}

constexpr Rule duplicate_guid_rule{
    .name = "duplicate_guid",
    .kind = FindingKind::config,
    .fires = "Two nodes have the same hardware identifier (GUID). It is critical.",
    .matters = "The subnet manager cannot route to both, and only one of them is read.",
    .advice = "Give one of the two its own GUID.",
    .word = word_duplicate_guid,
    .stands_alone = true,
};

constexpr Rule duplicate_lid_rule{
    .name = "duplicate_lid",
    .kind = FindingKind::config,
    .fires = "Two ports have the same address (LID), or LID ranges that overlap. It is critical.",
    .matters = "Traffic for one of them reaches the other.",
    .advice = "Make sure that one subnet manager is master, and let it resweep.",
    .word =
        [](const Finding& finding) {
          return Sentences{fmt::format("LID {} is in use more than once.", finding.measured("lid").count())};
        },
    .stands_alone = true,
    .cover = cover_by_all_ends,
};

struct WithoutLid {
  std::string name;
};

Sentences word_no_lid(const Finding& finding) {
  if (finding.ends.empty())
    return {fmt::format("No LID was given on {}: {}.", counted(finding.member_count(), "link"),
                        some_members(finding))};
  return {fmt::format("{} has no LID, so nothing can be sent to it.", finding.detail_as<WithoutLid>().name)};
}

constexpr Rule no_lid_rule{
    .name = "no_lid",
    .kind = FindingKind::config,
    .fires = "A port has a link but no address (LID).",
    .matters = "Nothing can be sent to it, and its counters cannot be read.",
    .advice = "Look in the subnet manager's log for why it skipped this port.",
    .word = word_no_lid,
    .groups = {as_flood},
    .follows = {Cause::manager},
    .patience = once_booted,
};

struct Waiting {
  PortState state;
  std::optional<Place> whole_switch;  ///< If nearly all links of one of its ends wait.
};

Sentences word_not_active(const Finding& finding) {
  if (finding.has_members())
    return {fmt::format("{}{} are up, but not active.", counted(finding.member_count(), "link"),
                        finding.ends.empty() ? "" : " of this switch")};
  return {fmt::format("The link is up but stuck in state {}, so it carries no traffic.",
                      to_string(finding.detail_as<Waiting>().state))};
}

std::optional<Group> by_waiting_switch(const Finding& finding) {
  const auto& node = finding.detail_as<Waiting>().whole_switch;
  return node ? std::optional(Group{guid_text(node->guid()).value_or(""), 1, {*node}}) : std::nullopt;
}

constexpr Rule link_not_active_rule{
    .name = "link_not_active",
    .kind = FindingKind::config,
    .fires =
        "A link is up, but is still in the state Init or Armed. If that is so for nearly all links of a "
        "switch, they are one finding.",
    .matters = "It carries no traffic until the subnet manager activates it, which should take seconds.",
    .advice = "Make sure that a subnet manager is running, and look in its log for this node.",
    .word = word_not_active,
    .groups = {by_waiting_switch, as_flood},
    .follows = {Cause::lost_switch, Cause::manager},
    .patience = once_booted,
};

void add_duplicates(const Facts& facts, Findings& findings) {
  std::set<std::string_view> guids;
  for (const Gap* gap : facts.gaps({GapKind::duplicate_guid})) {
    if (!guids.insert(gap->reason).second) continue;
    const PortRef port = facts.sweep.port_of(*gap);
    findings
        .emplace_back(duplicate_guid_rule, Severity::critical,
                      port ? Places{facts.place(port)} : facts.place_of(*gap))
        .detail =
        SharedGuid{gap->reason, facts.sweep.topology->find_node(parse_hex(gap->reason).value_or(0))};
  }
  for (LidClash& clash : find_lid_clashes(*facts.sweep.topology)) {
    auto& groups = clash.claimants;
    if (std::ranges::none_of(groups,
                             [&](const auto& group) { return facts.sweep.selected.contains_any(group); }))
      continue;
    std::ranges::sort(groups, [](const auto& a, const auto& b) { return listed_before(a[0], b[0]); });
    Places ends;
    for (const PortGroup& group : groups) ends.push_back(facts.place(Endpoint(group[0])));
    findings.emplace_back(duplicate_lid_rule, Severity::critical, ends).measure(ends[0], "lid", clash.lid);
  }
}

bool awaits_activation(PortRef port) {
  return port && (port->state == PortState::init || port->state == PortState::armed);
}

void add_waiting_links(const Facts& facts, Findings& findings) {
  std::vector<Link> links;
  std::map<NodeRef, size_t> waiting_cables;
  for (const Link& link : facts.links) {
    if (link.near->number == 0 || !(awaits_activation(link.near) || awaits_activation(link.far))) continue;
    links.push_back(link);
    for (const PortRef end : link.far ? link.ends() : std::vector<PortRef>()) ++waiting_cables[end.node()];
  }
  const auto waits_as_a_whole = [&](PortRef end) {
    constexpr size_t fewest_cables = 4;
    constexpr Share nearly_all{9, 10};
    const size_t count = waiting_cables[end.node()];
    const auto cables = std::ranges::count_if(end.node().ports(),
                                              [](PortRef port) { return static_cast<bool>(port.peer()); });
    return count >= fewest_cables && nearly_all.is_reached(count, static_cast<size_t>(cables));
  };
  for (const Link& link : links) {
    const PortRef port = awaits_activation(link.near) ? link.near : link.far;
    Finding& finding = findings.emplace_back(link_not_active_rule, Severity::warning, facts.cable_of(link));
    finding.measure(facts.place(port), "state", static_cast<unsigned>(port->state),
                    static_cast<unsigned>(PortState::active));
    const std::vector<PortRef> ends = link.ends();
    const auto whole = std::ranges::find_if(ends, waits_as_a_whole);
    finding.detail =
        Waiting{port->state, whole != ends.end() ? std::optional(facts.place(whole->node())) : std::nullopt};
    add_beginning(finding, facts.evidence, finding.ends,
                  {EventKind::link_up, EventKind::flap, EventKind::restart});
  }
}

Findings find_bad_addresses(const Facts& facts) {
  Findings findings;
  add_duplicates(facts, findings);
  for (const Gap* gap : facts.gaps({GapKind::not_configured})) {
    // A link in Init has no LID yet for that reason.
    if (!awaits_activation(facts.sweep.port_of(*gap)))
      findings.emplace_back(no_lid_rule, Severity::warning, facts.place_of(*gap)).detail =
          WithoutLid{gap->name};
  }
  add_waiting_links(facts, findings);
  return findings;
}

}  // namespace

const FabricFamily addresses_family{
    {&duplicate_guid_rule, &duplicate_lid_rule, &no_lid_rule, &link_not_active_rule}, find_bad_addresses};

}  // namespace rdmakit
