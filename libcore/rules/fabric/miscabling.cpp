#include <map>
#include <set>

#include "model/fabric/naming.hpp"
#include "model/fabric/port_names.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/past.hpp"
#include "rules/fabric/repairs.hpp"

namespace rdmakit {

// Cables that lead elsewhere than the expected cabling says.
namespace {

struct WrongCable {
  const Facts* facts = nullptr;
  Miswiring wiring;
};

std::optional<Repair> repair_wrong_cable(const Finding& finding) {
  const auto& [facts, wiring] = finding.detail_as<WrongCable>();
  return repair_by_moves(*facts, wiring.moves);
}

Sentences word_wrong_cable(const Finding& finding) {
  const auto& [facts, wiring] = finding.detail_as<WrongCable>();
  std::vector<std::string> clauses;
  clauses.reserve(wiring.ends.size());
  for (const auto& [port, due] : wiring.ends)
    clauses.push_back(fmt::format("{} should lead to {}", port_text(port), port_text(due)));
  return {join(clauses, "; ") + ".", repair_by_moves(*facts, wiring.moves).text};
}

constexpr Rule wrong_cable_rule{
    .name = "wrong_cable",
    .kind = FindingKind::miscabled,
    .fires = "A port is connected to a different port than the expected cabling says.",
    .matters = "Routing engines and job placement rely on the planned shape.",
    .advice = "Move the cable back, or save the new cabling as the expected one.",
    .word = word_wrong_cable,
    .repair = repair_wrong_cable,
};

struct Replacement {
  const Facts* facts = nullptr;
  NodeRef now;
  NodeRef due;
  PortRef port;  ///< The near end of an adapter's cable. None for a switch.
};

Sentences word_replacement(const Finding& finding) {
  const auto& [facts, now, due, port] = finding.detail_as<Replacement>();
  return {fmt::format("{} ({}) is connected where {}{} should be.", now->name, guid_text(now->guid),
                      due->name, is_stand_in(due->guid) ? "" : " (" + guid_text(due->guid) + ")")};
}

std::optional<Repair> repair_replacement(const Finding& finding) {
  const auto& [facts, now, due, port] = finding.detail_as<Replacement>();
  const PanelNames names(facts->evidence);
  if (port) {
    return Repair{
        names.box(port.node()), facts->place(port), panel_name(port), "identify",
        fmt::format("{} leads to {} instead of {}. If the cable is right, correct that node's name or {}.",
                    names.port(port), names.box(now), names.box(due), names.source_of(port))};
  }
  return Repair{.box = names.box(now),
                .action = "identify",
                .text = fmt::format(
                    "The switch called {} is cabled as {} should be. Check its name before you move a cable.",
                    names.box(now), names.box(due))};
}

constexpr Rule node_replaced_rule{
    .name = "node_replaced",
    .kind = FindingKind::miscabled,
    .fires = "A new node is connected to the cables of one that is gone. It is info if it has the same name.",
    .matters = "Name maps and partitions that list the old GUID no longer apply.",
    .advice = "If it was replaced on purpose, save the new cabling as the expected one, or correct the plan.",
    .word = word_replacement,
    .repair = repair_replacement,
    .patience = once_settled,
};

/// A new node on the same port of an old one's cable.
bool is_replacement(const Facts& facts, PortRef now, PortRef planned) {
  return facts.sweep.whole && now->number == planned->number && !facts.planned(now.node()) &&
         !facts.present(planned.node());
}

/// Two switches that were given each other's names look like many swapped cables. For each such switch, this
/// has the one of the plan that most of its cables are meant for, port by port.
std::map<NodeRef, NodeRef> misnamed_switches(const Facts& facts) {
  if (facts.evidence.plan == nullptr) return {};
  std::map<std::pair<NodeRef, NodeRef>, size_t> votes;
  for (const Link& link : facts.links) {
    for (const PortRef end : link.ends()) {
      const PortRef in_plan = end.peer() ? facts.planned(end.peer()) : PortRef();
      const PortRef due = in_plan ? in_plan.peer() : PortRef();
      if (due && end.node()->is_switch() && due->number == end->number && due != facts.planned(end))
        ++votes[{end.node(), due.node()}];
    }
  }
  constexpr size_t fewest_cables = 4;
  std::map<NodeRef, NodeRef> misnamed;
  for (const auto& [pair, count] : votes) {
    if (count >= fewest_cables && 2 * count > pair.second.port_count()) misnamed.insert(pair);
  }
  return misnamed;
}

/// `link` is one of the new node's.
Finding replacement_finding(const Facts& facts, NodeRef now, NodeRef due, const Link& link,
                            Severity severity) {
  Finding finding(node_replaced_rule, severity,
                  now->is_switch() ? Places{facts.place(now)} : facts.ends_of(link));
  finding.detail = Replacement{&facts, now, due, now->is_switch() ? PortRef() : link.near};
  return finding;
}

Findings find_miscabling(const Facts& facts) {
  Findings findings;
  std::set<std::pair<NodeRef, NodeRef>> replacements;
  const std::map<NodeRef, NodeRef> misnamed = misnamed_switches(facts);
  for (const auto& [now, due] : misnamed) {
    replacements.emplace(due, now);
    findings.push_back(replacement_finding(facts, now, due, {}, Severity::warning));
  }
  const auto is_right_but_for_the_name = [&](PortRef end) {
    const auto role = misnamed.find(end.node());
    const PortRef due = role != misnamed.end() ? role->second.port(end->number) : PortRef();
    return due && due.peer() == facts.planned(end.peer());
  };
  for (const Link& link : facts.links) {
    if (!link.far || is_right_but_for_the_name(link.near) || is_right_but_for_the_name(link.far)) continue;
    Miswiring wiring;
    for (const PortRef end : link.ends()) {
      const PortRef in_plan = facts.planned(end);
      const PortRef due = in_plan ? in_plan.peer() : PortRef();
      if (!due || due == facts.planned(end.peer())) continue;
      const NodeRef now = end.peer().node();
      if (!is_replacement(facts, end.peer(), due)) {
        wiring.ends.push_back({end, due});
      } else if (replacements.emplace(due.node(), now).second) {
        findings.push_back(
            replacement_finding(facts, now, due.node(), link,
                                now->name == due.node()->name ? Severity::info : Severity::warning));
      }
    }
    if (!wiring.ends.empty())
      findings.emplace_back(wrong_cable_rule, Severity::warning, facts.ends_of(link)).detail =
          WrongCable{&facts, wiring};
  }
  std::vector<Miswiring*> wirings;
  for (Finding& finding : findings) {
    if (auto* wrong = std::any_cast<WrongCable>(&finding.detail)) wirings.push_back(&wrong->wiring);
    add_beginning(finding, facts.evidence, finding.ends, {EventKind::link_up, EventKind::replaced});
  }
  plan_plug_moves(facts, wirings);
  return findings;
}

}  // namespace

const FabricFamily miscabling_family{{&wrong_cable_rule, &node_replaced_rule}, find_miscabling};

}  // namespace rdmakit
