#include "analysis/plan/planned_cabling.hpp"

#include <algorithm>

#include "analysis/plan/plan_aliases.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/folding.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {
namespace {

class PlanResolver {
 public:
  PlanResolver(const CablePlan& plan, const Sweep& sweep)
      : plan_(plan), sweep_(sweep), named_(plan, *sweep.topology) {}
  PlannedCabling run() &&;

 private:
  void learn_kinds_of_names();
  NodeType likely_type_of(const PlanDevice& device) const;
  PortNumber number_of(const PlanRow& row, size_t side) const;
  bool is_as_cabled(const PlanRow& row) const;
  void leave_out_contradictions();
  PortRef add_end(const PlanRow& row, size_t side);
  void add_rate(const PlanRow& row, PortRef port);

  const CablePlan& plan_;
  const Sweep& sweep_;
  NamedPlan named_;
  std::map<std::string, NodeType> kinds_of_names_;
  SweepBuilder builder_;
  PlannedCabling result_;
};

PlannedCabling PlanResolver::run() && {
  identify_by_cabling(named_);
  learn_kinds_of_names();
  leave_out_contradictions();
  for (const PlanRow& row : named_.rows) {
    if (row.is_left_out) continue;
    const PortRef first = add_end(row, 0);
    builder_.connect(first, add_end(row, 1));
    add_rate(row, first);
  }
  for (auto& [line, problem] : named_.problems) result_.problems.push_back(std::move(problem));
  if (builder_.topology().node_count() == 0)
    throw UsageError("{}; no row can be used", result_.problems[0].error);
  if (named_.claimed.empty() && sweep_.whole) {
    throw UsageError(
        "{} names no node of this fabric, such as {}; 'ibfabricerr links' shows the names, and "
        "--node-name-map can give switches the plan's",
        plan_.files[0], excerpt(plan_.cables[0].ends[0].device));
  }
  result_.cabling = std::move(builder_).finish();
  return std::move(result_);
}

void PlanResolver::learn_kinds_of_names() {
  for (const auto& [key, device] : named_.devices) {
    if (device.node) kinds_of_names_.emplace(kind_of_name(device.first_end().name), device.node->type);
  }
}

/// A plan does not say which of its devices are switches.
NodeType PlanResolver::likely_type_of(const PlanDevice& device) const {
  const NamedEnd& first = device.first_end();
  if (first.words.blade_and_chip || first.words.number_by_label) return NodeType::switch_;
  if (!first.words.adapter.empty() || split(first.name, ' ').size() == 2) return NodeType::ca;
  const auto alike = kinds_of_names_.find(kind_of_name(first.name));
  if (alike != kinds_of_names_.end() && alike->second != NodeType::unknown) return alike->second;
  const bool has_high_port = std::ranges::any_of(
      device.ends, [](const auto& end) { return end.first->ends[end.second].words.number > 2; });
  return has_high_port ? NodeType::switch_ : NodeType::ca;
}

/// Throws UsageError with the cause.
PortNumber PlanResolver::number_of(const PlanRow& row, size_t side) const {
  const NamedEnd& end = row.ends[side];
  if (const PortRef port = named_.port_on_fabric(end)) return port->number;
  const PlanDevice& device = named_.devices.at(end.key);
  const PlannedEnd& text = row.cable->ends[side];
  const bool is_switch = device.node ? device.node->is_switch() : likely_type_of(device) == NodeType::switch_;
  if (is_switch && text.port.empty()) throw UsageError("the switch {} needs a port", excerpt(text.device));
  // An adapter's port without a link is not seen, and a file may list only some of a switch's.
  const auto number = end.words.number ? end.words.number : end.words.number_by_label;
  const bool is_surely_absent = is_switch && device.node && (sweep_.whole || !end.words.number);
  if (is_surely_absent || number == 0 || (!number && !end.words.label.empty() && end.words.adapter.empty()))
    throw UsageError("{} has no port {}", excerpt(text.device), excerpt(text.port));
  return number.value_or(1);
}

bool PlanResolver::is_as_cabled(const PlanRow& row) const {
  const PortRef port = named_.port_on_fabric(row.ends[0]);
  return port && port.peer() && port.peer() == named_.port_on_fabric(row.ends[1]);
}

/// Of two such rows, one that the fabric bears out stays. Otherwise nobody can tell which is right, and both
/// go.
void PlanResolver::leave_out_contradictions() {
  using Place = std::pair<std::string_view, PortNumber>;
  std::map<Place, std::pair<Place, PlanRow*>> far_ends;
  std::vector<PlanRow*> in_turn;
  for (PlanRow& row : named_.rows) {
    if (!row.is_left_out) in_turn.push_back(&row);
  }
  std::stable_partition(in_turn.begin(), in_turn.end(),
                        [&](const PlanRow* row) { return is_as_cabled(*row); });
  for (PlanRow* next : in_turn) {
    PlanRow& row = *next;
    try {
      const std::array<Place, 2> places{
          {{row.ends[0].key, number_of(row, 0)}, {row.ends[1].key, number_of(row, 1)}}};
      if (places[0] == places[1]) throw UsageError("both ends are the same port");
      for (size_t side = 0; side < 2; ++side) {
        const auto [far, other] = far_ends.try_emplace(places[side], places[1 - side], &row).first->second;
        if (far == places[1 - side]) continue;
        const PlannedEnd& end = row.cable->ends[side];
        for (const auto& [one, another] : {std::pair(&row, other), std::pair(other, &row)}) {
          if (is_as_cabled(*one)) continue;
          const PlanLine line = another->cable->line;
          named_.leave_out(
              *one, fmt::format("the port {} of {} has another cable in line {}{}", excerpt(end.port),
                                excerpt(end.device), line.number,
                                line.file != one->cable->line.file ? " of " + plan_.files[line.file] : ""));
        }
      }
    } catch (const UsageError& cause) {
      named_.leave_out(row, cause.what());
    }
  }
  // A row that only repeated one of those, from the other end, goes with it.
  for (PlanRow& row : named_.rows) {
    for (size_t side = 0; side < 2 && !row.is_left_out; ++side)
      row.is_left_out = far_ends.at({row.ends[side].key, number_of(row, side)}).second->is_left_out;
  }
}

void PlanResolver::add_rate(const PlanRow& row, PortRef port) try {
  if (!row.cable->rate) return;
  const PlannedRate rate = planned_rate_of(*row.cable->rate);
  for (const PortRef end : {port, port.peer()}) result_.rates.emplace(end.id(), rate);
} catch (const UsageError& cause) {
  named_.add_problem(row, cause.what());
}

PortRef PlanResolver::add_end(const PlanRow& row, size_t side) {
  const NamedEnd& end = row.ends[side];
  PlanDevice& device = named_.devices.at(end.key);
  if (!device.planned) {
    const Guid guid =
        device.node ? device.node->guid
                    : row.cable->ends[side].guid.value_or(stand_in_guid(builder_.topology().node_count()));
    Node& node = builder_.edit(device.planned = builder_.add_node(guid));
    node = device.node ? *device.node : Node{guid, likely_type_of(device)};
    if (!device.node || device.has_another_name) node.name = end.name;
    if (device.has_another_name) result_.known_by_place.push_back(device.planned.id());
    if (device.is_any_adapter) result_.any_adapter.insert(device.planned.id());
  }
  if (const std::string& rack = row.cable->ends[side].rack; !rack.empty())
    result_.racks.emplace(device.planned.id(), rack);
  const PortRef port = builder_.add_port(device.planned, number_of(row, side));
  result_.lines.emplace(port.id(), row.cable->line.number);
  if (const PortRef real = named_.port_on_fabric(end)) {
    builder_.edit(port) = {
        .number = real->number, .lid = real->lid, .port_guid = real->port_guid, .label = real->label};
  } else if (end.words.adapter.empty()) {
    builder_.edit(port).label = end.words.label;
  }
  return port;
}

}  // namespace

PlannedCabling resolve_plan(const CablePlan& plan, const Sweep& sweep) {
  if (!has_planes(*sweep.topology)) return PlanResolver(plan, sweep).run();
  const FoldedSweep cables(sweep);
  return PlanResolver(plan, cables.sweep).run();
}

}  // namespace rdmakit
