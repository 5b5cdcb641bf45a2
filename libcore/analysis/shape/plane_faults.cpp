#include "analysis/shape/plane_faults.hpp"

#include <algorithm>
#include <bit>

#include "model/fabric/hosts.hpp"

namespace rdmakit {
namespace {

/// Only a chip's name tells its plane for certain.
bool has_sure_plane(PortRef port) {
  const NodeRef node = port.node();
  return !node->is_switch() || (node->plane != 0 && !has_factory_name(*node));
}

bool is_a_stray(PortRef port, PortRef far_end, const FoldedSweep& folded) {
  if (!port || !port.peer() || port->link_is_down()) return false;
  const PortRef reached = folded.end_of(port.peer());
  if (reached == far_end) return has_sure_plane(port) && has_sure_plane(port.peer());
  // Chips that are not known to be one switch only look like several.
  const auto is_unknown_chip = [](PortRef end) { return end.node()->is_switch() && end.node()->plane == 0; };
  return !reached || !is_unknown_chip(port.peer()) || reached.node() == far_end.node();
}

void add_unequal_planes(const PlanePorts& near, PlaneFaults& faults) {
  const auto standing = [&](unsigned plane) {
    const PortRef port = near.by_plane.at(plane - 1);
    const auto rate = link_of(port).rate();
    return std::pair(port->may_carry_traffic() && port.peer()->may_carry_traffic(), rate ? rate->gbps() : 0);
  };
  std::vector<unsigned> planes = planes_in(faults.joined);
  std::erase_if(planes, [&](unsigned plane) {
    return !near.by_plane.at(plane - 1) || !near.by_plane.at(plane - 1).peer();
  });
  if (planes.empty()) return;
  faults.best = std::ranges::max(planes, {}, standing);
  const auto best = standing(faults.best);
  for (const unsigned plane : planes) {
    const auto [is_active, gbps] = standing(plane);
    if (is_active != best.first || (gbps > 0 && gbps < best.second))
      faults.behind |= static_cast<PlaneSet>(1U << (plane - 1));
  }
}

}  // namespace

bool PlaneFaults::is_uneven() const {
  return std::popcount(joined) < static_cast<int>(due) || behind != 0;
}

PlaneFaults plane_faults_of(const FoldedSweep& folded, const Link& cable) {
  if (!cable.far) return {};
  const PlanePorts& near = folded.planes_at(cable.near);
  const PlanePorts& far = folded.planes_at(cable.far);
  if (near.due == 0 || far.due == 0) return {};
  PlaneFaults faults{std::max(near.due, far.due)};
  const auto lacks_chip = [&](const PlanePorts& end, PortRef port) {
    return !port &&
           std::ranges::any_of(end.by_plane, [](PortRef other) { return other && other.node()->plane != 0; });
  };
  for (unsigned index = 0; index < faults.due; ++index) {
    const auto plane = static_cast<PlaneSet>(1U << index);
    const PortRef one = near.by_plane.at(index);
    const PortRef other = far.by_plane.at(index);
    const auto is_up = [](PortRef port) { return port && port->link_is_up(); };
    const bool is_straight = one && other && one.peer() == other;
    if (!is_straight && (is_a_stray(one, cable.far, folded) || is_a_stray(other, cable.near, folded))) {
      faults.crossed |= plane;
      faults.strays.push_back(is_a_stray(one, cable.far, folded) ? one : other);
    } else if (carries_a_link(one) || carries_a_link(other)) {
      faults.joined |= plane;
    } else if (lacks_chip(near, one) || lacks_chip(far, other)) {
      continue;
    } else if (is_up(one) || is_up(other)) {
      faults.silent |= plane;
    } else if (folded.sweep.whole || (one && one->link_is_down())) {
      faults.down |= plane;
    }
  }
  add_unequal_planes(near, faults);
  return faults;
}

PlaneSet missing_chips_of(const FoldedSweep& folded, NodeRef node) {
  unsigned present = 0;
  for (const PortRef end : node.ports()) {
    for (const PortRef port : folded.planes_at(end).by_plane) {
      if (port && port.node()->plane != 0) present |= 1U << (port.node()->plane - 1);
    }
  }
  return static_cast<PlaneSet>(present == 0 ? 0 : ~present & all_ones(most_planes));
}

std::vector<unsigned> planes_in(PlaneSet planes) {
  std::vector<unsigned> numbers;
  for (unsigned plane = 1; plane <= most_planes; ++plane) {
    if ((planes >> (plane - 1) & 1) != 0) numbers.push_back(plane);
  }
  return numbers;
}

}  // namespace rdmakit
