#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/fabric/check.hpp"
#include "analysis/fabric/gaps.hpp"
#include "analysis/fabric/naming.hpp"
#include "base/text.hpp"
#include "model/fabric/port_lookup.hpp"

namespace rdmakit {
namespace {

/// A port that is still there, and no longer reaches the far end that it should.
struct Break {
  PortRef port;
  PortRef planned;  ///< The same port in the expected cabling.
  bool silent;      ///< The link is up, but nothing answers.
};

class CablingJudge {
 public:
  CablingJudge(const Sweep& fabric, const Sweep& plan, Verdict& verdict)
      : fabric_(fabric),
        plan_(plan),
        in_fabric_(*fabric.topology),
        in_plan_(*plan.topology),
        verdict_(verdict) {}

  void find_wrong_cables();
  void find_lost_cables();

 private:
  bool report_replacement(PortRef port, PortRef planned_peer);
  std::vector<Break> find_breaks() const;
  std::vector<NodeRef> lost_with(NodeRef head, const std::set<NodeRef>& stop_at) const;
  void report_cable(const Break& broken);
  void report_lost_nodes(const std::vector<Break>& breaks, const std::vector<NodeRef>& lost);

  const Sweep& fabric_;
  const Sweep& plan_;
  PortLookup in_fabric_;
  PortLookup in_plan_;
  Verdict& verdict_;
  std::set<std::pair<Guid, Guid>> replacements_;
};

void CablingJudge::find_wrong_cables() {
  for (const Link& link : listed_links(fabric_)) {
    if (!link.far) continue;
    std::vector<std::string> evidence;
    for (PortRef end : link.ends()) {
      PortRef planned = in_plan_.find(end);
      if (!planned || !planned.peer() || planned.peer() == in_plan_.find(end.peer())) continue;
      if (report_replacement(end.peer(), planned.peer())) continue;
      evidence.push_back(fmt::format("{} should lead to {}", port_label(end), port_label(planned.peer())));
    }
    if (evidence.empty()) continue;
    verdict_.findings.push_back({FindingKind::miscabled, Severity::warning, finding_ends(link),
                                 join(evidence, "; ") + ".",
                                 "Move the cable back, or save the new cabling as the expected one."});
  }
}

/// A new node on all of an old one's cables is one finding, however many cables it has.
bool CablingJudge::report_replacement(PortRef port, PortRef planned_peer) {
  NodeRef now = port.node();
  NodeRef before = planned_peer.node();
  if (!fabric_.whole || port->number != planned_peer->number || in_plan_.find(now) ||
      in_fabric_.find(before)) {
    return false;
  }
  if (replacements_.emplace(before->guid, now->guid).second) {
    verdict_.findings.push_back(
        {FindingKind::miscabled, now->name == before->name ? Severity::info : Severity::warning,
         now->is_switch() ? std::vector{finding_end(now)} : finding_ends(link_of(port)),
         fmt::format("{} ({}) stands where {} ({}) should.", now->name, guid_text(now->guid), before->name,
                     guid_text(before->guid)),
         "If it was replaced on purpose, save the new cabling as the expected one."});
  }
  return true;
}

std::vector<Break> CablingJudge::find_breaks() const {
  std::set<PortRef> silent;
  for (const Gap& gap : fabric_.gaps) {
    if (gap.kind == GapKind::silent_neighbor) silent.insert(fabric_.port_of(gap));
  }
  std::vector<Break> breaks;
  for (PortRef port : fabric_.topology->ports()) {
    if (port.peer() || (!port->link_is_down() && !silent.contains(port))) continue;
    PortRef planned = in_plan_.find(port);
    if (!planned || !planned.peer()) continue;
    // A cable that was moved has been reported where it is now.
    PortRef far = in_fabric_.find(planned.peer());
    if (far && far.peer()) verdict_.explained.insert(port);
    if (!far || !far.peer()) breaks.push_back({port, planned, silent.contains(port)});
  }
  std::sort(breaks.begin(), breaks.end(),
            [](const Break& a, const Break& b) { return listed_before(a.port, b.port); });
  return breaks;
}

/// `head`, then the absent nodes that were reached through it.
std::vector<NodeRef> CablingJudge::lost_with(NodeRef head, const std::set<NodeRef>& stop_at) const {
  std::vector<NodeRef> lost{head};
  std::set<NodeRef> seen{head};
  for (size_t next = 0; next < lost.size() && fabric_.whole; ++next) {
    if (!lost[next]->is_switch()) continue;
    for (PortRef port : lost[next].ports()) {
      NodeRef neighbor = port.peer() ? port.peer().node() : NodeRef();
      if (!neighbor || in_fabric_.find(neighbor) || stop_at.contains(neighbor)) continue;
      if (seen.insert(neighbor).second) lost.push_back(neighbor);
    }
  }
  return lost;
}

void CablingJudge::find_lost_cables() {
  constexpr size_t most_separate_switches = 4;
  std::map<Guid, std::vector<Break>> by_lost_switch;
  std::set<NodeRef> lost_switches;
  for (const Break& broken : find_breaks()) {
    NodeRef far = broken.planned.peer().node();
    verdict_.routes_are_suspect =
        verdict_.routes_are_suspect || (far->is_switch() && broken.port.node()->is_switch());
    if (fabric_.whole && far->is_switch() && !in_fabric_.find(far)) {
      by_lost_switch[far->guid].push_back(broken);
      lost_switches.insert(far);
    } else if (!verdict_.explained.contains(broken.port)) {
      report_cable(broken);
    }
    verdict_.explained.insert(broken.port);
  }
  // Many switches that vanish together have one cause, and one finding.
  const bool together = lost_switches.size() > most_separate_switches;
  while (!by_lost_switch.empty()) {
    NodeRef head = by_lost_switch.begin()->second[0].planned.peer().node();
    const auto lost = lost_with(head, together ? std::set<NodeRef>() : lost_switches);
    std::vector<Break> breaks;
    for (NodeRef node : lost) {
      const auto entry = by_lost_switch.extract(node->guid);
      if (!entry.empty()) breaks.insert(breaks.end(), entry.mapped().begin(), entry.mapped().end());
    }
    report_lost_nodes(breaks, lost);
  }
}

void CablingJudge::report_cable(const Break& broken) {
  PortRef far = broken.planned.peer();
  verdict_.explained.insert(in_fabric_.find(far));
  if (!fabric_.selected.contains(broken.port) && !plan_.selected.contains(broken.planned) &&
      !plan_.selected.contains(far))
    return;
  verdict_.cable_findings[broken.port] = verdict_.cable_findings[in_fabric_.find(far)] =
      verdict_.findings.size();
  const auto physical_state = broken.port->physical_state;
  const auto ends = finding_ends(link_of(broken.planned));
  if (broken.silent) {
    verdict_.findings.push_back(
        {FindingKind::unreachable, Severity::critical, ends,
         fmt::format("The link is up, but {} does not answer across it.", node_label(far.node())),
         "See whether that node has hung; if it is well, reseat or replace the cable."});
  } else {
    verdict_.findings.push_back(
        {FindingKind::missing, Severity::warning, ends,
         physical_state == PhysicalState::unknown
             ? "The link is down."
             : fmt::format("The link is down: {} is {}.", port_label(broken.port), to_string(physical_state)),
         physical_state == PhysicalState::disabled ? "The port was disabled; enable it if that was not meant."
         : far.node()->is_switch()
             ? "Reseat the cable at both ends; if the link stays down, replace it."
             : "If the host is up, reseat the cable; if the link stays down, replace it."});
  }
}

void CablingJudge::report_lost_nodes(const std::vector<Break>& breaks, const std::vector<NodeRef>& lost) {
  const auto has_selected_port = [this](NodeRef node) { return plan_.selected.contains_any(node.ports()); };
  if (std::none_of(lost.begin(), lost.end(), has_selected_port) &&
      std::none_of(breaks.begin(), breaks.end(),
                   [this](const Break& broken) { return fabric_.selected.contains(broken.port); })) {
    return;
  }
  const bool silent =
      std::any_of(breaks.begin(), breaks.end(), [this](const Break& broken) { return broken.silent; });
  std::string evidence =
      fmt::format("Switch {} {} on {}.", node_label(lost[0]), silent ? "does not answer" : "has no link",
                  counted(breaks.size(), "cable"));
  if (lost.size() > 1) {
    const auto first = *std::min_element(lost.begin() + 1, lost.end(), [](const auto& a, const auto& b) {
      return natural_less(a->name, b->name);
    });
    evidence += fmt::format(" Cut off behind it: {}, such as {}.", counted(lost.size() - 1, "node"),
                            node_label(first));
  }
  verdict_.findings.push_back(
      {silent ? FindingKind::unreachable : FindingKind::missing, Severity::critical,
       breaks.size() == 1 ? finding_ends(link_of(breaks[0].planned)) : std::vector{finding_end(lost[0])},
       evidence,
       silent ? "The switch has power but has hung; restart it."
              : "Check the switch's power, then its cables.",
       static_cast<double>(lost.size())});
}

}  // namespace

void judge_cabling(const FabricCheck& check, Verdict& verdict) {
  if (check.expected_cabling() == nullptr) return;
  CablingJudge judge(check.fabric, *check.expected_cabling(), verdict);
  judge.find_wrong_cables();
  judge.find_lost_cables();
}

}  // namespace rdmakit
