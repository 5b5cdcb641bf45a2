#include "source/saved/cable_list.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rdmakit {

void CableList::set_name(NodeRef node, std::string_view name, Told told) {
  if (told == Told::in_own_record || node->name.empty()) edit(node).name = trim(name);
}

void CableList::set_lid(PortRef port, std::optional<uint64_t> shown, Told told) {
  if (!shown) return;
  lid_shown_.insert(port);
  if (unicast_lid(*shown) && (told == Told::in_own_record || !port->lid))
    edit(port).lid = unicast_lid(*shown);
}

bool CableList::add_cable(PortRef near, PortRef far, std::optional<LinkRate> rate) {
  if ((near.peer() && near.peer() != far) || (far.peer() && far.peer() != near)) return false;
  connect(near, far);
  cable_listed_.insert(near);
  for (const PortRef end : {near, far}) {
    if (end->physical_state == PhysicalState::unknown) edit(end).physical_state = PhysicalState::link_up;
    if (rate) edit(end).rate = rate;
  }
  return true;
}

void CableList::add_cable_or_gap(PortRef near, PortRef far, std::optional<LinkRate> rate, size_t line) {
  if (add_cable(near, far, rate)) return;
  if (!near.peer()) edit(near).physical_state = PhysicalState::link_up;
  Gap gap = gap_at(GapKind::other, near);
  gap.reason =
      fmt::format("the cable in line {} was left out: an earlier line gives one of its ports another", line);
  add_gap(std::move(gap));
}

void CableList::add_record(NodeRef node) {
  has_adapter_record_ = has_adapter_record_ || !node->is_switch();
}

void CableList::mark_cut_short(std::string_view sign) {
  if (sweep().whole)
    add_gap({.reason = fmt::format("the file is cut short, or lists only a part of the fabric: {}", sign)});
  sweep().whole = false;
}

void CableList::look_for_loose_ends() {
  std::vector<PortRef> loose = topology().ports();
  std::erase_if(loose, [&](PortRef port) { return !port.peer() || cable_listed_.contains(port); });
  if (!loose.empty()) {
    mark_cut_short(fmt::format("it has {} from one end only, such as the one to {}",
                               counted(loose.size(), "cable"), port_in_words(loose[0])));
  }
  if (!has_adapter_record_) mark_cut_short("it has no adapter");
}

void CableList::take_uncabled_ports_for_down() {
  for (const PortRef port : topology().ports()) {
    if (!port.peer() && port->number != 0 && port->state == PortState::unknown && !port->link_is_up())
      edit(port).state = PortState::down;
  }
}

Sweep CableList::finish() && {
  for (const NodeRef node : topology().nodes()) {
    const auto ports = node.ports();
    const auto with_lid =
        std::find_if(ports.begin(), ports.end(), [](PortRef port) { return port->lid.has_value(); });
    const auto shows_a_lid = [&](PortRef port) { return lid_shown_.contains(port); };
    if (node->is_switch() && with_lid == ports.end() && std::ranges::any_of(ports, shows_a_lid))
      add_gap(gap_at(GapKind::not_configured, node));
    for (const PortRef port : ports) {
      if (node->is_switch() && with_lid != ports.end()) {
        edit(port).lid = (*with_lid)->lid;
        edit(port).lmc = (*with_lid)->lmc;
      } else if (!node->is_switch() && port.peer() && !port->lid && lid_shown_.contains(port)) {
        add_gap(gap_at(GapKind::not_configured, port));
      }
    }
  }
  return std::move(*this).SweepBuilder::finish();
}

std::string port_in_words(PortRef port) {
  const NodeRef node = port.node();
  return fmt::format("{} port {}", node->name.empty() ? guid_text(node->guid) : node->name, port->number);
}

}  // namespace rdmakit
