#include "analysis/plan/named_plan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// Several nodes have its name, or it is a host's without a port. That host may have had more adapters.
bool is_ambiguous(const NamedEnd& end, const PlannedEnd& text) {
  const bool is_bare_host = text.port.empty() && !text.guid && split(text.device, ' ').size() == 1 &&
                            (end.nodes.empty() || !end.nodes[0]->is_switch());
  return end.nodes.size() > 1 || is_bare_host;
}

}  // namespace

NamedPlan::NamedPlan(const CablePlan& plan, const Topology& topology) : plan_(plan) {
  const PlanNames names(topology);
  rows.reserve(plan.cables.size());
  for (const PlannedCable& cable : plan.cables) {
    PlanRow& row = rows.emplace_back(PlanRow{&cable});
    try {
      row.ends = {names.look_up(cable.ends[0]), names.look_up(cable.ends[1])};
    } catch (const UsageError& cause) {
      leave_out(row, cause.what());
      continue;
    }
    for (size_t side = 0; side < 2; ++side) {
      NamedEnd& end = row.ends[side];
      end.is_unsettled = is_ambiguous(end, cable.ends[side]);
      if (end.is_unsettled) continue;
      PlanDevice& device = devices[end.key];
      device.ends.emplace_back(&row, side);
      if (!end.nodes.empty()) claimed.insert(device.node = end.nodes[0]);
    }
  }
  settle_shared_names();
}

void NamedPlan::leave_out(PlanRow& row, const std::string& cause) {
  if (!std::exchange(row.is_left_out, true)) add_problem(row, cause);
}

void NamedPlan::add_problem(const PlanRow& row, const std::string& cause) {
  const auto [file, line] = row.cable->line;
  problems.emplace(std::pair(file, line), Problem{fmt::format("{}:{}: {}", plan_.files[file], line, cause),
                                                  {{"kind", "plan_row"}, {"line", line}}});
}

PortRef NamedPlan::port_on_fabric(const NamedEnd& end) const {
  const auto device = devices.find(end.key);
  const NodeRef node = device != devices.end() ? device->second.node : NodeRef();
  if (!node) return {};
  if (node->is_switch()) return port_meant_by(end.words, node);
  return end.words.number         ? node.port(*end.words.number)
         : node.port_count() == 1 ? node.ports()[0]
                                  : node.port(1);
}

PortRef NamedPlan::port_in_place_of(const PlanRow& row, size_t side) const {
  const PortRef far = port_on_fabric(row.ends[1 - side]);
  return far ? far.peer() : PortRef();
}

/// A row that names only a host is met by any of its ports: by the one that is there, or else by one that no
/// other row has.
void NamedPlan::settle_shared_names() {
  const std::set<NodeRef> named = claimed;
  std::set<PortRef> taken;
  std::map<std::string, size_t> absent_by_host;
  // One that leads to a switch outside the plan belongs to another network, and must not be moved.
  const auto spare_port = [&](const NamedEnd& end) {
    for (const NodeRef node : end.nodes) {
      for (const PortRef port : node.ports()) {
        if (!named.contains(node) && !taken.contains(port) && port.peer() &&
            claimed.contains(port.peer().node()))
          return port;
      }
    }
    return PortRef();
  };
  // A cable may be listed from both ends.
  std::map<std::tuple<std::string, std::string, std::string>, std::pair<PortRef, size_t>> choices;
  for (const bool takes_any : {false, true}) {
    for (PlanRow& row : rows) {
      for (size_t side = 0; side < 2 && !row.is_left_out; ++side) {
        NamedEnd& end = row.ends[side];
        const PortRef there = end.is_unsettled ? port_in_place_of(row, side) : PortRef();
        const bool is_there = there && std::ranges::count(end.nodes, there.node()) > 0;
        if (!end.is_unsettled || (!is_there && !takes_any)) continue;
        const bool is_switch = !end.nodes.empty() && end.nodes[0]->is_switch();
        if (!is_there && is_switch) {
          leave_out(row, fmt::format("{} switches are called {}; tell them apart with --node-name-map",
                                     end.nodes.size(), excerpt(end.name)));
          continue;
        }
        const auto [choice, is_new] =
            choices.try_emplace({end.key, row.ends[1 - side].key, row.cable->ends[1 - side].port},
                                is_there ? there : spare_port(end), 0);
        auto& [port, serial] = choice->second;
        if (is_new && !port) serial = ++absent_by_host[end.key];
        if (!port) end.name = fmt::format("{} adapter-{}", end.name, serial);
        if (!is_switch) end.words = {.number = port ? std::optional(port->number) : std::nullopt};
        end.key = port ? guid_text(port.node()->guid) : fmt::format("{} #{}", end.key, serial);
        end.is_unsettled = false;
        PlanDevice& device = devices[end.key];
        device.ends.emplace_back(&row, side);
        device.is_any_adapter = !is_switch;
        if (!port) continue;
        taken.insert(port);
        claimed.insert(device.node = port.node());
      }
    }
  }
}

}  // namespace rdmakit
