#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "analysis/fabric/check.hpp"
#include "analysis/fabric/gaps.hpp"
#include "analysis/fabric/naming.hpp"
#include "base/text.hpp"
#include "model/fabric/addresses.hpp"

namespace rdmakit {
namespace {

using Gaps = std::vector<const Gap*>;

Gaps gaps_of(const Sweep& fabric, std::initializer_list<GapKind> kinds) {
  Gaps found;
  for (const Gap& gap : fabric.gaps) {
    if (!gap.elsewhere && std::count(kinds.begin(), kinds.end(), gap.kind) > 0) found.push_back(&gap);
  }
  return found;
}

std::vector<FindingEnd> ends_of_gap(const Sweep& fabric, const Gap& gap) {
  if (PortRef port = fabric.port_of(gap)) return finding_ends(link_of(port));
  if (NodeRef node = gap.guid ? fabric.topology->find_node(*gap.guid) : NodeRef()) return {finding_end(node)};
  if (gap.name.empty()) return {};
  return {{gap.name, {{"guid", Value()}, {"port", gap.port}, {"name", gap.name}}}};
}

std::string gap_evidence(const Sweep& fabric, const Gap& gap) {
  std::string text = gap_sentence(fabric, gap) + ".";
  if (!text.starts_with(gap.name) || gap.name.empty())
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

using SilentPorts = std::map<NodeRef, std::vector<PortRef>>;

/// If every switch next to `model` has a silent port for each of its cables to `model`, then a switch that
/// is cabled like `model` has hung. Returns those ports, and removes them from `silent`.
std::vector<PortRef> take_hole_shaped_like(NodeRef model, SilentPorts& silent) {
  std::vector<PortRef> hole;
  std::set<NodeRef> neighbors;
  for (PortRef port : model.ports()) {
    if (!port.peer() || !port.peer().node()->is_switch()) continue;
    PortRef nearest;
    const auto distance = [&](PortRef other) { return std::abs(other->number - port.peer()->number); };
    for (PortRef candidate : silent[port.peer().node()]) {
      const bool unused = std::count(hole.begin(), hole.end(), candidate) == 0;
      if (unused && (!nearest || distance(candidate) < distance(nearest))) nearest = candidate;
    }
    if (!nearest) return {};
    hole.push_back(nearest);
    neighbors.insert(nearest.node());
  }
  if (neighbors.size() < 2) return {};
  for (PortRef port : hole) std::erase(silent[port.node()], port);
  return hole;
}

void report_hung_switches(const Sweep& fabric, const Gaps& gaps, Verdict& verdict) {
  SilentPorts silent;
  for (const Gap* gap : gaps) {
    PortRef port = fabric.port_of(*gap);
    if (port && !verdict.explained.contains(port)) silent[port.node()].push_back(port);
  }
  for (NodeRef model : fabric.topology->nodes()) {
    while (model->is_switch()) {
      auto hole = take_hole_shaped_like(model, silent);
      if (hole.empty()) break;
      verdict.explained.insert(hole.begin(), hole.end());
      verdict.routes_are_suspect = true;
      std::sort(hole.begin(), hole.end(), [](const auto& a, const auto& b) { return listed_before(a, b); });
      verdict.findings.push_back(
          {FindingKind::unreachable,
           Severity::critical,
           {finding_end(hole[0])},
           fmt::format("Nothing answers beyond this port, nor beyond {} up to {}. Together they look like "
                       "one switch.",
                       counted(hole.size() - 1, "other port"), port_label(hole.back())),
           "Follow the cable and restart that switch. With --expect, it would be named.",
           static_cast<double>(hole.size())});
    }
  }
}

void report_silent_neighbors(const Sweep& fabric, Verdict& verdict) {
  Gaps gaps = gaps_of(fabric, {GapKind::silent_neighbor});
  // While looking for named nodes, the silent ones are suspects, and the search has its own finding.
  if (!gaps_of(fabric, {GapKind::not_found}).empty()) {
    std::erase_if(gaps, [&](const Gap* gap) {
      return fabric.port_of(*gap) && !fabric.selected.contains(fabric.port_of(*gap));
    });
  }
  if (gaps.empty()) return;
  report_hung_switches(fabric, gaps, verdict);
  for (const Gap* gap : gaps) {
    PortRef port = fabric.port_of(*gap);
    if (port && !verdict.explained.insert(port).second) continue;
    verdict.cable_findings[port] = verdict.findings.size();
    verdict.findings.push_back(
        {FindingKind::unreachable, Severity::critical, ends_of_gap(fabric, *gap),
         port ? "The link is up, but the node beyond it does not answer." : gap_evidence(fabric, *gap),
         "See whether that node has hung or has an M_Key (-y). With --expect, it would be named."});
  }
}

/// A lost name or detail is a problem of the sweep; only lost error counters leave a port unjudged.
bool leaves_errors_unread(const Sweep& fabric, const Gap& gap) {
  NodeRef node = gap.guid ? fabric.topology->find_node(*gap.guid) : NodeRef();
  if (!node) return !gap.attribute.ends_with("Details");
  if (gap.attribute.ends_with("Details") || gap.attribute == "NodeDescription") return false;
  const auto ports = node.ports();
  return std::any_of(ports.begin(), ports.end(), [&](PortRef port) {
    const bool has_errors =
        fabric.sample(port)[PortCounter::link_downed] || fabric.sample(port)[PortCounter::symbol_errors];
    return fabric.selected.contains(port) && (!gap.port || port->number == *gap.port) && !has_errors;
  });
}

void report_unread_nodes(const Sweep& fabric, Verdict& verdict) {
  const size_t most_separate_nodes = verdict.routes_are_suspect ? 2 : 16;
  std::set<std::pair<std::optional<Guid>, std::string>> seen;
  for (const Gap* gap : gaps_of(fabric, {GapKind::duplicate_lid})) seen.emplace(gap->guid, gap->name);
  std::vector<Finding> findings;
  for (const Gap* gap : gaps_of(fabric, {GapKind::node_query, GapKind::counter_query, GapKind::stale_lid})) {
    if (PortRef port = fabric.port_of(*gap); port && verdict.explained.contains(port)) continue;
    if (!leaves_errors_unread(fabric, *gap) || !seen.emplace(gap->guid, gap->name).second) continue;
    findings.push_back(
        {FindingKind::unreachable, Severity::warning, ends_of_gap(fabric, *gap), gap_evidence(fabric, *gap),
         gap->kind == GapKind::stale_lid
             ? "The topology is out of date: write a new cache, or run again."
             : "Check its route, and try a longer -t or the M_Key (-y); then restart its driver."});
  }
  if (findings.size() > most_separate_nodes) {
    findings = {{FindingKind::unreachable,
                 verdict.routes_are_suspect ? Severity::warning : Severity::critical,
                 {},
                 fmt::format("{} gave no counters. The first: {}", counted(findings.size(), "node"),
                             findings[0].evidence),
                 verdict.routes_are_suspect
                     ? "Their routes may cross what was lost; see that the subnet manager reroutes."
                     : "So many point to routing or access: check the subnet manager, --pkey-index, --sl and "
                       "any cache."}};
  }
  verdict.findings.insert(verdict.findings.end(), findings.begin(), findings.end());
}

void report_bad_addresses(const Sweep& fabric, Verdict& verdict) {
  std::set<std::string> guids;
  for (const Gap* gap : gaps_of(fabric, {GapKind::duplicate_guid})) {
    if (!guids.insert(gap->reason).second) continue;
    NodeRef other = fabric.topology->find_node(parse_hex(gap->reason).value_or(0));
    verdict.findings.push_back({FindingKind::config, Severity::critical, ends_of_gap(fabric, *gap),
                                fmt::format("The node beyond this port has the same GUID, {}, as {}.",
                                            gap->reason, other ? other->name : "another node"),
                                "Give one of the two its own GUID; until then, only one of them is read."});
  }
  for (const LidClash& clash : find_lid_clashes(*fabric.topology)) {
    std::vector<FindingEnd> ends;
    bool selected = false;
    for (const PortGroup& group : clash.claimants) {
      ends.push_back(group[0].node()->is_switch() ? finding_end(group[0].node()) : finding_end(group[0]));
      selected = selected || std::any_of(group.begin(), group.end(),
                                         [&](PortRef port) { return fabric.selected.contains(port); });
    }
    if (!selected) continue;
    std::sort(ends.begin(), ends.end(),
              [](const auto& a, const auto& b) { return natural_less(a.label, b.label); });
    verdict.findings.push_back({FindingKind::config, Severity::critical, ends,
                                fmt::format("LID {} is in use more than once.", clash.lid),
                                "Make sure that one subnet manager is master, and let it resweep."});
  }
  for (const Gap* gap : gaps_of(fabric, {GapKind::not_configured})) {
    PortRef port = fabric.port_of(*gap);
    if (port && port->state == PortState::init) continue;  // A link stuck in Init has its own finding.
    verdict.findings.push_back({FindingKind::config, Severity::warning, ends_of_gap(fabric, *gap),
                                "It has no LID, so its counters cannot be read.",
                                "Look in the subnet manager's log for why it was passed over."});
  }
}

void report_absent_names(const FabricCheck& check, Verdict& verdict) {
  std::vector<std::string> names;
  for (const Gap* gap : gaps_of(check.fabric, {GapKind::not_found})) names.push_back(gap->name);
  if (const Sweep* plan = check.expected_cabling()) {
    // Those that the expected cabling knows have been reported with their cables.
    const Gaps unknown = gaps_of(*plan, {GapKind::not_found});
    const bool cables_reported = !verdict.findings.empty();
    std::erase_if(names, [&](const std::string& name) {
      return cables_reported &&
             std::none_of(unknown.begin(), unknown.end(), [&](const Gap* gap) { return gap->name == name; });
    });
  }
  if (names.empty() || !check.fabric.whole) return;
  constexpr size_t most_names = 8;
  const size_t count = names.size();
  names.resize(std::min(count, most_names));
  verdict.findings.push_back(
      {FindingKind::missing, Severity::warning, ends_of_gap(check.fabric, {.name = names[0]}),
       fmt::format("Not on the fabric: {}{}.", join(names, ", "),
                   count > most_names ? fmt::format(" and {} more", count - most_names) : ""),
       "Check the spelling; if it is right, the host is down or its link is."});
}

/// A selection must not pass for healthy when it saw nothing, or may have missed a part of itself.
void report_blind_selection(const Sweep& fabric, Verdict& verdict) {
  const auto ports = listed_ports(fabric);
  const auto is_unexplained_hole = [&](PortRef port) {
    return port->link_is_down() && !verdict.explained.contains(port);
  };
  if (fabric.whole && !ports.empty() && std::all_of(ports.begin(), ports.end(), is_unexplained_hole)) {
    verdict.cable_findings[ports[0]] = verdict.findings.size();
    verdict.explained.insert(ports[0]);
    verdict.findings.push_back(
        {FindingKind::missing,
         Severity::warning,
         {finding_end(ports[0])},
         "No selected port has a link.",
         "If it should have a cable, see that the far end is up, and reseat the cable."});
  }
  for (const Gap& gap : fabric.gaps) {
    if (!gap.elsewhere || gap.kind != GapKind::silent_neighbor ||
        verdict.explained.contains(fabric.port_of(gap)))
      continue;
    verdict.findings.push_back(
        {FindingKind::unreachable,
         Severity::info,
         {},
         gap_evidence(fabric, gap) + " It could be another adapter of a selected host.",
         "With --expect, it would be named."});
    return;
  }
}

}  // namespace

void judge_gaps(const FabricCheck& check, Verdict& verdict) {
  report_absent_names(check, verdict);
  report_silent_neighbors(check.fabric, verdict);
  report_unread_nodes(check.fabric, verdict);
  report_bad_addresses(check.fabric, verdict);
  report_blind_selection(check.fabric, verdict);
}

}  // namespace rdmakit
