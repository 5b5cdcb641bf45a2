#include "model/fabric/folding.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "model/fabric/hosts.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {
namespace {

/// Folds the cabling, and all else but the readings.
class Folder {
 public:
  explicit Folder(FoldedSweep& result) : result_(result), read_(*result.read), builder_(head_of(read_)) {
    result.by_port.resize(read_.topology->port_count());
  }

  Sweep run() && {
    add_nodes();
    add_plane_ports();
    add_far_ends_of_planes();
    for (const PortRef port : read_.topology->ports()) {
      if (is_free(port)) assign(port, port->number, std::max<unsigned>(port.node()->plane, 1));
    }
    connect_cables();
    for (const PortRef end : builder_.topology().ports()) describe_end(end);
    for (const Gap& gap : read_.gaps) add_gap(gap);
    std::set<PortRef> in_job;
    for (const Endpoint& adapter : read_.job) {
      if (const PortRef end = result_.end_of(adapter.port); end && in_job.insert(end).second)
        builder_.sweep().job.emplace_back(end);
    }
    return std::move(builder_).finish();
  }

 private:
  NodeRef box_of(NodeRef node) const { return builder_.topology().find_node(node->guid); }
  bool is_free(PortRef port) const {
    return port && !result_.end_of(port) && !is_inside_plane_switch(port) && box_of(port.node());
  }

  void add_nodes() {
    std::map<std::optional<Guid>, NodeRef> first_chips;
    for (const NodeRef node : read_.topology->nodes()) {
      if (node->plane == 0) continue;
      ++chips_[node->system_guid];
      NodeRef& first = first_chips.try_emplace(node->system_guid, node).first->second;
      if (node->plane < first->plane) first = node;
    }
    for (const NodeRef node : read_.topology->nodes()) {
      if (is_built_in(*node) && std::ranges::all_of(node.ports(), is_inside_plane_switch)) continue;
      const NodeRef first = node->plane != 0 ? first_chips.at(node->system_guid) : node;
      const NodeRef box = builder_.add_node(first->guid);
      builder_.add_alias(box, node->guid);
      if (node != first) continue;
      Node& facts = builder_.edit(box) = *node;
      facts.name = without_chip_number(node->name);
      facts.description = without_chip_number(node->description);
      facts.plane = 0;
      facts.system_guid.reset();
    }
  }

  PlanePorts& assign(PortRef port, PortNumber number, unsigned plane) {
    const PortRef end = result_.by_port[index_of(port.id())] =
        builder_.add_far_end(box_of(port.node()), number);
    result_.ends.resize(builder_.topology().port_count());
    PlanePorts& planes = result_.ends[index_of(end.id())];
    planes.by_plane.at(plane - 1) = port;
    if (read_.selected.contains(port)) builder_.sweep().selected.insert(end);
    return planes;
  }

  void add_plane_ports() {
    for (const NodeRef node : read_.topology->nodes()) {
      const std::vector<PortRef> ports = node.ports();
      if (std::ranges::none_of(ports, [](PortRef port) { return plane_of(port) != 0; })) continue;
      for (const PortRef port : ports) {
        if (!is_free(port) || port->number == 0) continue;
        if (node->is_switch() && plane_of(port) != 0) {
          assign(port, port->number, node->plane).due = most_planes;
        } else if (!node->is_switch() && port->number <= most_planes) {
          // An adapter has two planes or four.
          assign(port, 1, port->number).due = std::bit_ceil(std::max<unsigned>(port->number, 2));
        }
      }
    }
  }

  /// A smaller switch has all planes of a cable on one chip, on neighbouring ports. The first plane's port
  /// stands for them, whether or not that plane is up.
  void add_far_ends_of_planes() {
    std::map<std::pair<NodeRef, PortRef>, PortNumber> first_ports;
    for (const NodeRef node : read_.topology->nodes()) {
      for (const PortRef port :
           node->is_switch() && node->plane == 0 ? node.ports() : std::vector<PortRef>()) {
        const unsigned plane = plane_of(port.peer());
        if (plane == 0 || !is_free(port)) continue;
        const PortRef far = result_.end_of(port.peer());
        const PortRef first =
            port->number >= plane ? node.port(static_cast<PortNumber>(port->number - plane + 1)) : port;
        const PortNumber number =
            first_ports
                .try_emplace({node, far}, is_free(first) && !first.peer() ? first->number : port->number)
                .first->second;
        const unsigned due = result_.planes_at(far).due;
        assign(port, number, plane).due = due;
      }
    }
    for (const auto& [cable, first] : first_ports) {
      for (unsigned plane = 1; plane <= result_.planes_at(cable.second).due; ++plane) {
        const PortRef port = cable.first.port(static_cast<PortNumber>(first + plane - 1));
        const PortRef end = box_of(cable.first).port(first);
        if (is_free(port) && !port.peer() && !result_.planes_at(end).by_plane.at(plane - 1))
          assign(port, first, plane);
      }
    }
  }

  /// Where planes disagree, the cable leads where most of them do.
  void connect_cables() {
    std::map<std::pair<PortRef, PortRef>, unsigned> links;
    for (const PortRef port : read_.topology->ports()) {
      const PortRef near = result_.end_of(port);
      const PortRef far = result_.end_of(port.peer());
      if (near && far && near < far) ++links[{near, far}];
    }
    for (unsigned planes = most_planes; planes > 0; --planes) {
      for (const auto& [ends, count] : links) {
        if (count >= planes && !ends.first.peer() && !ends.second.peer())
          builder_.connect(ends.first, ends.second);
      }
    }
  }

  void describe_end(PortRef end) {
    const PlanePorts& planes = result_.planes_at(end);
    const auto standing = [](PortRef port) {
      return std::tuple(static_cast<bool>(port), carries_a_link(port), port && port->lid,
                        port ? port->state : PortState::unknown);
    };
    const PortRef best = std::ranges::max(planes.by_plane, {}, standing);
    const PortNumber number = end->number;
    Port& facts = builder_.edit(end) = *best;
    facts.number = number;
    if (const auto table = read_.partitions.find(best.id()); table != read_.partitions.end())
      builder_.sweep().partitions[end.id()] = table->second;
    if (planes.due == 0) return;
    facts.abilities.enabled_widths = 0;
    for (const PortRef port : planes.by_plane) {
      if (!port || port == best) continue;
      facts.link_downs_due = std::max(facts.link_downs_due, port->link_downs_due);
      if (!facts.rate || !port->rate || carries_a_link(port) != carries_a_link(best)) continue;
      facts.rate = LinkRate{static_cast<uint8_t>(facts.rate->width + port->rate->width),
                            std::min(facts.rate->speed, port->rate->speed)};
    }
  }

  /// Whether the other planes make up for it, or the rules of planes will tell of it.
  bool is_of_one_plane(const Gap& gap, PortRef port, PortRef end) const {
    const bool is_about_the_link = gap.kind == GapKind::silent_neighbor || gap.kind == GapKind::link_lost;
    const PlanePorts& planes = result_.planes_at(end);
    // The ring leads to the chip that is missing.
    if (planes.due == 0)
      return is_about_the_link && port.node()->plane != 0 &&
             chips_.at(port.node()->system_guid) < most_planes;
    if (is_about_the_link) return std::ranges::any_of(planes.by_plane, carries_a_link);
    // An adapter may answer for its whole cable, at one port.
    return !port.node()->is_switch() && std::ranges::any_of(planes.by_plane, [&](PortRef other) {
      return other && other != port &&
             (gap.kind == GapKind::not_configured ? other->lid.has_value() : !read_.sample(other).empty());
    });
  }

  void add_gap(Gap gap) {
    if (const NodeRef node = read_.node_of(gap)) {
      if (!box_of(node)) return;
      gap.name = box_of(node)->name;
    }
    if (const PortRef port = read_.port_of(gap)) {
      const PortRef end = result_.end_of(port);
      if (!end || is_of_one_plane(gap, port, end) || !told_.emplace(end, gap.kind, gap.attribute).second)
        return;
      gap.port = end->number;
    }
    builder_.add_gap(std::move(gap));
  }

  FoldedSweep& result_;
  const Sweep& read_;
  SweepBuilder builder_;
  std::map<std::optional<Guid>, unsigned> chips_;  ///< By system GUID.
  std::set<std::tuple<PortRef, GapKind, std::string>> told_;
};

}  // namespace

FoldedSweep::FoldedSweep(const Sweep& as_read) : read(&as_read) {
  sweep = Folder(*this).run();
  fold_readings(*this, nullptr);
}

FoldedSweep::FoldedSweep(const Sweep& as_read, FoldedSweep& baseline) : read(&as_read) {
  sweep = Folder(*this).run();
  fold_readings(*this, &baseline);
}

Sweep folded(Sweep sweep) {
  return has_planes(*sweep.topology) ? FoldedSweep(sweep).sweep : std::move(sweep);
}

}  // namespace rdmakit
