#include "model/fabric/subnets.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {
namespace {

/// Whether the port shows which subnet it is of. An adapter's cable may be moved to another.
bool is_landmark(PortRef port) {
  return port && !is_stand_in(port.node()->guid) &&
         (port.node()->is_switch() || (port.peer() && !port.peer().node()->is_switch()));
}

PortRef landmark_in(const Topology& other, PortRef port) {
  const PortRef same = is_landmark(port) ? other.find_port(port.node()->guid, port->number) : PortRef();
  return is_landmark(same) ? same : PortRef();
}

class SubnetJoiner {
 public:
  explicit SubnetJoiner(const Sweep& first) : builder_(head_of(first)) {
    sweep().losses = {.tries = first.losses.tries};
    sweep().unlisted_clean_ports = 0;
    sweep().managers.emplace();
  }

  void add(const NamedSweep& part, bool some_have_managers) {
    nodes_.clear();
    ports_.clear();
    add_cabling(part.sweep, part.subnet);
    add_head(part.sweep, part.subnet);
    for (const auto& [id, rises] : part.sweep.rises_during_read) sweep().rises_during_read[moved(id)] = rises;
    for (const auto& [id, table] : part.sweep.partitions) sweep().partitions[moved(id)] = table;
    for (const Gap& gap : part.sweep.gaps) add_gap(gap, part);
    if (some_have_managers && !part.sweep.managers)
      add_gap({.reason = "no subnet manager was checked, since one subnet does not list its own"}, part);
    if (part.sweep.physical) add_physical(*part.sweep.physical);
    if (!part.sweep.tables) return;
    if (!tables_) sweep().tables = tables_ = std::make_shared<ForwardingTables>();
    for (const NodeRef node : part.sweep.topology->nodes())
      tables_->copy_table(*part.sweep.tables, node, nodes_[index_of(node.id())]);
  }

  Sweep finish() && { return std::move(builder_).finish(); }

 private:
  Sweep& sweep() { return builder_.sweep(); }
  PortId moved(PortId id) const { return ports_[index_of(id)].id(); }

  void add_cabling(const Sweep& part, const std::string& subnet) {
    for (const NodeRef node : part.topology->nodes()) {
      const Guid guid =
          is_stand_in(node->guid) ? stand_in_guid(builder_.topology().node_count()) : node->guid;
      (builder_.edit(nodes_.emplace_back(builder_.add_node(guid))) = *node).guid = guid;
    }
    for (const PortRef port : part.topology->ports()) {
      const PortRef added =
          ports_.emplace_back(builder_.add_far_end(nodes_[index_of(port.node().id())], port->number));
      builder_.edit(added) = *port;
      if (port->subnet.empty()) builder_.edit(added).subnet = subnet;
      sweep().sample(added) = part.sample(port);
      if (part.selected.contains(port)) sweep().selected.insert(added);
      if (port.peer() && port.peer() < port) builder_.connect(added, ports_[index_of(port.peer().id())]);
    }
  }

  void add_head(const Sweep& part, const std::string& subnet) {
    Sweep& all = sweep();
    all.whole = all.whole && part.whole;
    all.cabling_is_cached = all.cabling_is_cached || part.cabling_is_cached;
    all.time = std::min(all.time, part.time);
    all.unlisted_clean_ports += part.unlisted_clean_ports;
    all.losses = {all.losses.sent + part.losses.sent, all.losses.lost + part.losses.lost,
                  all.losses.agents + part.losses.agents, all.losses.tries};
    // A subnet whose managers were not asked would seem to have none.
    if (!part.managers) all.managers.reset();
    for (SubnetManager manager : part.managers.value_or(SubnetManagers())) {
      if (manager.subnet.empty()) manager.subnet = subnet;
      if (all.managers) all.managers->push_back(std::move(manager));
    }
  }

  void add_gap(Gap gap, const NamedSweep& part) {
    if (gap.kind == GapKind::not_found) return;
    if (const NodeRef node = part.sweep.node_of(gap)) {
      gap.guid = nodes_[index_of(node.id())]->guid;
    } else if (gap.kind == GapKind::deadline || gap.kind == GapKind::other) {
      gap.reason += fmt::format(" (subnet {})", part.subnet);
    }
    builder_.add_gap(std::move(gap));
  }

  void add_physical(const PhysicalLayer& part) {
    if (!physical_) sweep().physical = physical_ = std::make_shared<PhysicalLayer>();
    for (const auto& [id, readings] : part.nodes) physical_->nodes[nodes_[index_of(id)].id()] = readings;
    for (const auto& [id, readings] : part.ports) physical_->ports[moved(id)] = readings;
    physical_->sound_ports += part.sound_ports;
    physical_->is_one_turn = physical_->is_one_turn || part.is_one_turn;
    physical_->ran_out_of_time = physical_->ran_out_of_time || part.ran_out_of_time;
  }

  SweepBuilder builder_;
  std::shared_ptr<PhysicalLayer> physical_;
  std::shared_ptr<ForwardingTables> tables_;
  // By their ids in the part that is being added.
  std::vector<NodeRef> nodes_;
  std::vector<PortRef> ports_;
};

using SubnetNames = std::map<std::string, std::string>;

void rename_subnets(Sweep& sweep, const SubnetNames& names) {
  if (std::ranges::all_of(names, [](const auto& each) { return each.first == each.second; })) return;
  const Endpoints job = sweep.job;
  const EndpointPairs routed = sweep.routed;
  // These endpoints point into it.
  const std::shared_ptr<const Topology> former = sweep.topology;
  SweepBuilder builder(std::move(sweep));
  for (const PortRef port : builder.topology().ports()) builder.edit(port).subnet = names.at(port->subnet);
  sweep = std::move(builder).finish();
  for (size_t index = 0; sweep.managers && index < sweep.managers->size(); ++index) {
    std::string& subnet = (*sweep.managers)[index].subnet;
    if (names.contains(subnet)) subnet = names.at(subnet);
  }
  const auto moved = [&](Endpoints endpoints) {
    for (Endpoint& endpoint : endpoints) endpoint.port = {*sweep.topology, endpoint.port.id()};
    return endpoints;
  };
  sweep.job = moved(job);
  sweep.routed = {moved(routed.some), moved(routed.others)};
}

}  // namespace

std::vector<std::string> subnets_of(const Topology& topology) {
  std::vector<std::string> names;
  for (uint32_t index = 0; index < topology.port_count(); ++index) {
    const std::string& name = PortRef(topology, PortId{index})->subnet;
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  if (names.empty()) names.emplace_back();
  std::ranges::sort(names, natural_less);
  return names;
}

bool are_one_subnet(const Topology& a, const Topology& b) {
  return std::ranges::any_of(a.ports(),
                             [&](PortRef port) { return static_cast<bool>(landmark_in(b, port)); });
}

Sweep join_subnets(const std::vector<NamedSweep>& parts) {
  SubnetJoiner joiner(parts.at(0).sweep);
  const bool some_have_managers =
      std::ranges::any_of(parts, [](const NamedSweep& part) { return part.sweep.managers.has_value(); });
  for (const NamedSweep& part : parts) joiner.add(part, some_have_managers);
  return std::move(joiner).finish();
}

void follow_subnets(Sweep& sweep, const Sweep& before) {
  std::set<std::string> lost;
  for (const PortRef port : before.topology->ports()) {
    if (!port->subnet.empty() && is_landmark(port)) lost.insert(port->subnet);
  }
  if (lost.empty()) return;
  // By the name now and the name before, how many ports bear that out.
  std::map<std::pair<std::string_view, std::string_view>, size_t> common;
  for (const PortRef port : sweep.topology->ports()) {
    if (const PortRef former = landmark_in(*before.topology, port)) ++common[{port->subnet, former->subnet}];
  }
  std::vector<std::pair<std::pair<std::string_view, std::string_view>, size_t>> matches(common.begin(),
                                                                                        common.end());
  std::ranges::stable_sort(matches, std::greater(), [](const auto& match) { return match.second; });
  SubnetNames names;
  std::set<std::string> taken;
  for (const auto& [match, count] : matches) {
    const std::string now(match.first);
    const std::string former(match.second);
    lost.erase(former);
    if (!former.empty() && !names.contains(now) && taken.insert(former).second) names[now] = former;
  }
  const std::vector<std::string> present = subnets_of(*sweep.topology);
  // What looked like several subnets has grown together again.
  if (present.size() == 1 && lost.empty()) return;
  taken.insert(lost.begin(), lost.end());
  for (const std::string& name : present) {
    if (names.contains(name)) continue;
    std::string& fresh = names[name] = name;
    while (!taken.insert(fresh).second) fresh += '+';
  }
  rename_subnets(sweep, names);
  if (!sweep.has_every_subnet) return;
  for (const std::string& name : lost) {
    const auto is_told = [&](const Gap& gap) {
      return gap.kind == GapKind::subnet_unread && gap.name == name;
    };
    if (std::ranges::none_of(sweep.gaps, is_told)) {
      sweep.gaps.push_back({.kind = GapKind::subnet_unread,
                            .reason = "no port of this host leads there now; if that is meant, give -C the "
                                      "adapters that are left",
                            .name = name});
    }
  }
}

}  // namespace rdmakit
