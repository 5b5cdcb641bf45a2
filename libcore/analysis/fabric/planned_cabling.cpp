#include "analysis/fabric/planned_cabling.hpp"

#include <algorithm>
#include <set>

#include "analysis/fabric/plan_names.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {
namespace {

struct PlanRow {
  const PlannedCable* cable = nullptr;
  std::array<NamedEnd, 2> ends;
  bool is_left_out = false;
};

/// A node of the plan.
struct PlanDevice {
  NodeRef node;  ///< On the fabric.
  bool is_known_by_place = false;
  std::vector<std::pair<PlanRow*, size_t>> ends;
  NodeRef planned;
};

std::string without_digits(std::string text) {
  std::erase_if(text, [](char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; });
  return text;
}

class PlanResolver {
 public:
  PlanResolver(const CablePlan& plan, const Sweep& sweep) : plan_(plan), sweep_(sweep) {}
  PlannedCabling run() &&;

 private:
  void leave_out(PlanRow& row, const std::string& cause);
  void read_names();
  PortRef port_on_fabric(const NamedEnd& end) const;
  void settle_shared_names();
  void identify_by_place();
  NodeRef node_in_place_of(const PlanDevice& device) const;
  void learn_kinds_of_names();
  NodeType likely_type_of(const PlanDevice& device) const;
  PortNumber number_of(const PlanRow& row, size_t side) const;
  bool is_as_cabled(const PlanRow& row) const;
  void leave_out_contradictions();
  PortRef add_end(const PlanRow& row, size_t side);

  const CablePlan& plan_;
  const Sweep& sweep_;
  std::vector<PlanRow> rows_;
  std::map<std::string, PlanDevice> devices_;
  std::set<NodeRef> claimed_;
  std::map<std::string, NodeType> kinds_of_names_;
  std::multimap<std::pair<size_t, size_t>, Problem> problems_;
  SweepBuilder builder_;
  PlannedCabling result_;
};

PlannedCabling PlanResolver::run() && {
  read_names();
  settle_shared_names();
  identify_by_place();
  learn_kinds_of_names();
  leave_out_contradictions();
  for (const PlanRow& row : rows_) {
    if (row.is_left_out) continue;
    const PortRef first = add_end(row, 0);
    builder_.connect(first, add_end(row, 1));
  }
  for (auto& [line, problem] : problems_) result_.problems.push_back(std::move(problem));
  if (builder_.topology().node_count() == 0)
    throw UsageError("{}; no row can be used", result_.problems[0].error);
  if (claimed_.empty() && sweep_.whole) {
    throw UsageError(
        "{} names no node of this fabric, such as {}; 'ibfabricerr links' shows the names, and "
        "--node-name-map can give switches the plan's",
        plan_.files[0], excerpt(plan_.cables[0].ends[0].device));
  }
  result_.cabling = std::move(builder_).finish();
  return std::move(result_);
}

void PlanResolver::leave_out(PlanRow& row, const std::string& cause) {
  if (std::exchange(row.is_left_out, true)) return;
  const auto [file, line] = row.cable->line;
  problems_.emplace(std::pair(file, line), Problem{fmt::format("{}:{}: {}", plan_.files[file], line, cause),
                                                   {{"kind", "plan_row"}, {"line", line}}});
}

void PlanResolver::read_names() {
  const PlanNames names(*sweep_.topology);
  rows_.reserve(plan_.cables.size());
  for (const PlannedCable& cable : plan_.cables) {
    PlanRow& row = rows_.emplace_back(PlanRow{&cable});
    try {
      row.ends = {names.look_up(cable.ends[0]), names.look_up(cable.ends[1])};
    } catch (const UsageError& cause) {
      leave_out(row, cause.what());
      continue;
    }
    for (size_t side = 0; side < 2; ++side) {
      const NamedEnd& end = row.ends[side];
      if (end.nodes.size() > 1) continue;
      PlanDevice& device = devices_[end.key];
      device.ends.emplace_back(&row, side);
      if (!end.nodes.empty()) claimed_.insert(device.node = end.nodes[0]);
    }
  }
}

PortRef PlanResolver::port_on_fabric(const NamedEnd& end) const {
  const auto device = devices_.find(end.key);
  const NodeRef node = device != devices_.end() ? device->second.node : NodeRef();
  if (!node) return {};
  if (node->is_switch()) return port_meant_by(end.words, node);
  return end.words.number         ? node.port(*end.words.number)
         : node.port_count() == 1 ? node.ports()[0]
                                  : node.port(1);
}

/// A row that names only a host is met by any of its adapters: by the one that is there, or else by one that
/// no other row has.
void PlanResolver::settle_shared_names() {
  std::map<std::tuple<std::string, std::string, std::string>, std::string> spare_keys;
  for (const bool takes_any : {false, true}) {
    for (PlanRow& row : rows_) {
      for (size_t side = 0; side < 2 && !row.is_left_out; ++side) {
        NamedEnd& end = row.ends[side];
        if (end.nodes.size() < 2) continue;
        const PortRef far = port_on_fabric(row.ends[1 - side]);
        const bool is_there = far && far.peer() && std::ranges::count(end.nodes, far.peer().node()) > 0;
        if (!is_there && !takes_any) continue;
        NodeRef node = is_there ? far.peer().node() : NodeRef();
        if (!is_there && end.nodes[0]->is_switch()) {
          leave_out(row, fmt::format("{} switches are called {}; tell them apart with --node-name-map",
                                     end.nodes.size(), excerpt(end.name)));
          continue;
        }
        // A cable may be listed from both ends.
        std::string& key = spare_keys[{end.key, row.ends[1 - side].key, row.cable->ends[1 - side].port}];
        const auto spare =
            std::ranges::find_if(end.nodes, [&](NodeRef each) { return !claimed_.contains(each); });
        if (!node && key.empty() && spare != end.nodes.end()) node = *spare;
        if (key.empty())
          key = node ? guid_text(node->guid) : fmt::format("{} #{}", end.key, spare_keys.size());
        if (!end.nodes[0]->is_switch()) end.words = {};
        end.key = node ? guid_text(node->guid) : key;
        end.nodes.clear();
        devices_[end.key].ends.emplace_back(&row, side);
        if (node) claimed_.insert(devices_[end.key].node = node);
      }
    }
  }
}

/// The nameless node that most of the device's cables lead to. An adapter may also have another name in the
/// plan than its host gives it, as ibp11s0f0 and mlx5_0, but then all of that host's do.
NodeRef PlanResolver::node_in_place_of(const PlanDevice& device) const {
  std::map<NodeRef, size_t> votes;
  size_t all = 0;
  for (const auto& [row, side] : device.ends) {
    const PortRef far = port_on_fabric(row->ends[1 - side]);
    if (!far || !far.peer()) continue;
    ++all;
    const NodeRef node = far.peer().node();
    const std::vector<NodeRef>& others = row->ends[side].others_of_host;
    const auto is_named_in_plan = [&](NodeRef each) { return devices_.contains(guid_text(each->guid)); };
    const bool is_renamed =
        std::ranges::count(others, node) > 0 && std::ranges::none_of(others, is_named_in_plan);
    const bool is_nameless = node->is_switch() ? has_factory_name(*node) : !host_of(*node);
    const bool fits = node->is_switch() ? row->ends[side].words.adapter.empty()
                                        : row->ends[side].words.number.value_or(1) <= 2;
    if (!claimed_.contains(node) && fits && (is_nameless || is_renamed)) ++votes[node];
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& each) { return each.second; });
  return best != votes.end() && 2 * best->second > all ? best->first : NodeRef();
}

/// Each node that is identified may identify its neighbours. Those with the most cables go first, since they
/// are the surest.
void PlanResolver::identify_by_place() {
  std::vector<PlanDevice*> unknown;
  for (auto& [key, device] : devices_) {
    if (!device.node) unknown.push_back(&device);
  }
  std::ranges::stable_sort(unknown, std::greater(),
                           [](const PlanDevice* device) { return device->ends.size(); });
  constexpr int most_tiers = 8;
  for (int round = 0; round < most_tiers; ++round) {
    const auto found = std::erase_if(unknown, [&](PlanDevice* device) {
      device->node = node_in_place_of(*device);
      device->is_known_by_place = static_cast<bool>(device->node);
      return device->node && claimed_.insert(device->node).second;
    });
    if (found == 0) return;
  }
}

void PlanResolver::learn_kinds_of_names() {
  for (const auto& [key, device] : devices_) {
    const auto& [row, side] = device.ends[0];
    if (device.node)
      kinds_of_names_.emplace(without_digits(to_lower(row->ends[side].name)), device.node->type);
  }
}

/// A plan does not say which of its devices are switches.
NodeType PlanResolver::likely_type_of(const PlanDevice& device) const {
  const NamedEnd& first = device.ends[0].first->ends[device.ends[0].second];
  if (first.words.blade_and_chip || first.words.number_by_label) return NodeType::switch_;
  if (!first.words.adapter.empty() || split(first.name, ' ').size() == 2) return NodeType::ca;
  const auto alike = kinds_of_names_.find(without_digits(to_lower(first.name)));
  if (alike != kinds_of_names_.end() && alike->second != NodeType::unknown) return alike->second;
  const bool has_high_port = std::ranges::any_of(
      device.ends, [](const auto& end) { return end.first->ends[end.second].words.number > 2; });
  return has_high_port ? NodeType::switch_ : NodeType::ca;
}

/// Throws UsageError with the cause.
PortNumber PlanResolver::number_of(const PlanRow& row, size_t side) const {
  const NamedEnd& end = row.ends[side];
  if (const PortRef port = port_on_fabric(end)) return port->number;
  const PlanDevice& device = devices_.at(end.key);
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
  const PortRef port = port_on_fabric(row.ends[0]);
  return port && port.peer() && port.peer() == port_on_fabric(row.ends[1]);
}

/// Of two such rows, one that the fabric bears out stays. Otherwise nobody can tell which is right, and both
/// go.
void PlanResolver::leave_out_contradictions() {
  using Place = std::pair<std::string_view, PortNumber>;
  std::map<Place, std::pair<Place, PlanRow*>> far_ends;
  std::vector<PlanRow*> in_turn;
  for (PlanRow& row : rows_) {
    if (!row.is_left_out) in_turn.push_back(&row);
  }
  std::ranges::stable_partition(in_turn, [&](const PlanRow* row) { return is_as_cabled(*row); });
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
          leave_out(*one,
                    fmt::format("the port {} of {} has another cable in line {}{}", excerpt(end.port),
                                excerpt(end.device), line.number,
                                line.file != one->cable->line.file ? " of " + plan_.files[line.file] : ""));
        }
      }
    } catch (const UsageError& cause) {
      leave_out(row, cause.what());
    }
  }
  // A row that only repeated one of those, from the other end, goes with it.
  for (PlanRow& row : rows_) {
    for (size_t side = 0; side < 2 && !row.is_left_out; ++side)
      row.is_left_out = far_ends.at({row.ends[side].key, number_of(row, side)}).second->is_left_out;
  }
}

PortRef PlanResolver::add_end(const PlanRow& row, size_t side) {
  const NamedEnd& end = row.ends[side];
  PlanDevice& device = devices_.at(end.key);
  if (!device.planned) {
    const Guid guid =
        device.node ? device.node->guid
                    : row.cable->ends[side].guid.value_or(stand_in_guid(builder_.topology().node_count()));
    Node& node = builder_.edit(device.planned = builder_.add_node(guid));
    node = device.node ? *device.node : Node{guid, likely_type_of(device)};
    if (!device.node || device.is_known_by_place) node.name = end.name;
    if (device.is_known_by_place) result_.known_by_place.push_back(device.planned.id());
  }
  if (const std::string& rack = row.cable->ends[side].rack; !rack.empty())
    result_.racks.emplace(device.planned.id(), rack);
  const PortRef port = builder_.add_port(device.planned, number_of(row, side));
  if (const PortRef real = port_on_fabric(end)) {
    builder_.edit(port) = {
        .number = real->number, .lid = real->lid, .port_guid = real->port_guid, .label = real->label};
  } else if (end.words.adapter.empty()) {
    builder_.edit(port).label = end.words.label;
  }
  return port;
}

}  // namespace

PlannedCabling resolve_plan(const CablePlan& plan, const Sweep& sweep) {
  return PlanResolver(plan, sweep).run();
}

}  // namespace rdmakit
