#include "model/fabric/planes.hpp"

#include <algorithm>
#include <map>

#include "base/disjoint_sets.hpp"
#include "model/fabric/hosts.hpp"

namespace rdmakit {
namespace {

/// A Quantum-3's higher ports are for management.
constexpr PortNumber last_data_port = 144;

bool is_quantum_3(const Node& node) {
  constexpr uint16_t device = 0xd2f4;
  return node.plane != 0 || node.device_id == device;
}

/// Only the Q34 models have a chip for each plane. A Q3200's two chips are two switches.
uint8_t plane_in_name(std::string_view name) {
  const bool is_a_chip = name.size() > 3 && name.substr(name.size() - 3).starts_with("/U") &&
                         name.find(":Q34") != std::string_view::npos;
  const int number = is_a_chip ? name.back() - '0' : 0;
  return static_cast<uint8_t>(number >= 1 && number <= int{most_planes} ? number : 0);
}

bool may_be_plane_chip(const Node& node) {
  if (node.plane != 0 || node.type == NodeType::ca || node.type == NodeType::router) return false;
  return plane_in_name(own_name_of(node)) != 0 || (is_quantum_3(node) && node.system_guid);
}

/// Chips belong together by their system GUID. Saved text may lack that, so a name of their own does as well.
std::map<size_t, std::vector<NodeRef>> chips_by_switch(const std::vector<NodeRef>& chips) {
  DisjointSets switches(chips.size());
  std::map<Guid, size_t> by_guid;
  std::map<std::string_view, size_t> by_name;
  for (size_t index = 0; index < chips.size(); ++index) {
    const Node& chip = *chips[index];
    if (chip.system_guid) switches.join(index, by_guid.try_emplace(*chip.system_guid, index).first->second);
    if (plane_in_name(chip.name) != 0 && !chip.name_is_shared)
      switches.join(index, by_name.try_emplace(without_chip_number(chip.name), index).first->second);
  }
  std::map<size_t, std::vector<NodeRef>> all;
  for (size_t index = 0; index < chips.size(); ++index)
    all[switches.leader_of(index)].push_back(chips[index]);
  return all;
}

/// Those without a name take the planes that are left, in the order of their GUIDs.
void add_chips(std::vector<NodeRef> chips, std::vector<PlaneChip>& found) {
  std::ranges::sort(chips, {}, [](NodeRef chip) { return chip->guid; });
  std::vector<uint8_t> unclaimed{4, 3, 2, 1};
  Guid system = UINT64_MAX;
  for (const NodeRef chip : chips) {
    std::erase(unclaimed, plane_in_name(own_name_of(*chip)));
    system = std::min(system, chip->system_guid.value_or(chip->guid));
  }
  for (const NodeRef chip : chips) {
    uint8_t plane = plane_in_name(own_name_of(*chip));
    if (plane == 0 && chips.size() == most_planes && !unclaimed.empty()) {
      plane = unclaimed.back();
      unclaimed.pop_back();
    }
    // Nothing says which switch it is of.
    if (chip->name_is_shared && !chip->system_guid) continue;
    if (plane != 0) found.push_back({chip, plane, system});
  }
}

}  // namespace

unsigned plane_of(PortRef port) {
  if (!port || port->number == 0) return 0;
  const Node& node = *port.node();
  if (node.is_switch()) return port->number <= last_data_port ? node.plane : 0;
  if (node.type == NodeType::router || port->number > most_planes) return 0;
  const PortRef peer = port.peer();
  const bool is_a_plane =
      port->rate == LinkRate{1, LinkSpeed::xdr} || (peer && peer.node()->is_switch() && plane_of(peer) != 0);
  return is_a_plane && !is_built_in(node) ? port->number : 0;
}

bool is_ring_link(PortRef port) {
  const auto is_for_management = [](PortRef end) {
    return end && end->number > last_data_port && is_quantum_3(*end.node());
  };
  return is_for_management(port) && is_for_management(port.peer());
}

bool is_inside_plane_switch(PortRef port) {
  if (!port.peer()) return false;
  const Node& near = *port.node();
  const Node& far = *port.peer().node();
  return is_ring_link(port) || (is_quantum_3(near) && is_built_in(far)) ||
         (is_quantum_3(far) && is_built_in(near));
}

bool has_planes(const Topology& topology) {
  return std::ranges::any_of(topology.nodes(), [](NodeRef node) {
    if (node->is_switch()) return is_quantum_3(*node);
    for (PortNumber number = 1; number <= most_planes; ++number) {
      if (plane_of(node.port(number)) != 0) return true;
    }
    return false;
  });
}

bool are_one_box(const Node& a, const Node& b) {
  return a.guid == b.guid || (a.plane != 0 && b.plane != 0 && a.system_guid == b.system_guid);
}

std::string_view without_chip_number(std::string_view name) {
  return plane_in_name(name) != 0 ? name.substr(0, name.rfind('/')) : name;
}

std::vector<PlaneChip> find_plane_chips(const Topology& topology) {
  std::vector<NodeRef> chips = topology.nodes();
  std::erase_if(chips, [](NodeRef node) { return !may_be_plane_chip(*node); });
  std::vector<PlaneChip> found;
  for (auto& [leader, of_one_switch] : chips_by_switch(chips)) add_chips(std::move(of_one_switch), found);
  return found;
}

}  // namespace rdmakit
