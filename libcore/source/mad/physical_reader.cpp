#include "source/mad/physical_reader.hpp"

#include <set>

#include "base/text.hpp"
#include "source/mad/lid_check.hpp"

namespace rdmakit {
namespace {

template <class Value>
const Value* if_possible(const Value& value) {
  return &value;
}
template <class Value>
const Value* if_possible(const std::optional<Value>& value) {
  return value ? &*value : nullptr;
}

std::vector<double> lanes_of(const std::vector<double>& all, const std::vector<uint8_t>& lanes) {
  std::vector<double> chosen;
  for (const uint8_t lane : all.empty() ? std::vector<uint8_t>() : lanes) chosen.push_back(all[lane]);
  return chosen;
}

class PhysicalReader {
 public:
  PhysicalReader(MadEngine& engine, SweepBuilder& builder, VendorData wanted)
      : engine_(engine), builder_(builder), sweep_(builder.sweep()), wanted_(wanted) {}

  PhysicalLayer run() &&;

 private:
  /// The ports behind one LID.
  struct Target {
    PortGroup ports;
    NodeRef node;
    bool offers_registers = false;
    std::set<PortRef> unmapped;
    unsigned mapping_failures = 0;
  };

  /// `take` gets the value. `otherwise` hears of anything else, and whether that was a refusal.
  template <class Value, class Take>
  void ask(Target& target, const Attribute<Value>& attribute, uint32_t index, Take take,
           std::function<void(bool was_refused)> otherwise = {});
  void read_general_info(Target& target);
  void read_chassis(Target& target);
  void map_ports(Target& target, uint32_t local_port);
  void read_port(Target& target, PortRef port, uint32_t local_port);
  void read_module(Target& target, PortRef port, uint32_t local_port, const Module& module);
  void report_failures();

  MadEngine& engine_;
  SweepBuilder& builder_;
  Sweep& sweep_;
  VendorData wanted_;
  std::deque<Target> targets_;
  PhysicalLayer layer_;
  std::map<NodeRef, MadResult> first_failures_;
};

PhysicalLayer PhysicalReader::run() && {
  // What comes by LID does not say whose it is.
  std::set<Guid> doubtful;
  std::set<Guid> unreachable;
  for (const Gap& gap : sweep_.gaps) {
    if (gap.guid && gap.kind == GapKind::duplicate_lid) doubtful.insert(*gap.guid);
    const bool has_no_agent =
        gap.kind == GapKind::counter_query && gap.attribute == attribute::class_port_info.name;
    if (gap.guid && (gap.kind == GapKind::stale_lid || has_no_agent)) unreachable.insert(*gap.guid);
  }
  for (const PortGroup& group : selected_port_groups(sweep_)) {
    const NodeRef node = group[0].node();
    if (!attribute::general_info.is_offered({*node}) || unreachable.contains(node->guid)) continue;
    if (!is_addressable(group)) {
      if (group[0]->link_is_up()) sweep_.gaps.push_back(gap_at(GapKind::not_configured, group));
      continue;
    }
    Target& target = targets_.emplace_back(Target{group, node});
    if (sweep_.cabling_is_cached || doubtful.contains(node->guid)) {
      verify_lid(engine_, sweep_, group, [this, &target] { read_general_info(target); });
    } else {
      read_general_info(target);
    }
  }
  engine_.run();
  report_failures();
  return std::move(layer_);
}

template <class Value, class Take>
void PhysicalReader::ask(Target& target, const Attribute<Value>& attribute, uint32_t index, Take take,
                         std::function<void(bool)> otherwise) {
  if (!attribute.is_offered({*target.node, {}, target.offers_registers})) return;
  engine_.get(engine_.vendor_agent(*target.ports[0]->lid), attribute, index,
              [this, &target, take, otherwise = std::move(otherwise)](const Reply<Value>& reply) {
                const auto* value = reply.ok() ? if_possible(reply.value) : nullptr;
                if (value != nullptr) return take(*value);
                const MadResult failure{reply.ok() ? MadOutcome::garbled : reply.outcome, reply.status,
                                        reply.attribute};
                if (!failure.declined()) first_failures_.emplace(target.node, failure);
                if (otherwise) otherwise(failure.declined());
              });
}

void PhysicalReader::read_general_info(Target& target) {
  ask(target, attribute::general_info, 0, [this, &target](const GeneralInfo& info) {
    NodeReadings& readings = layer_.nodes[target.node.id()];
    readings.firmware = info.firmware;
    readings.psid = info.psid;
    builder_.edit(target.node).uptime_seconds = info.uptime_seconds;
    target.offers_registers = info.offers_registers;
    read_chassis(target);
    if (wanted_ != VendorData::nodes_and_ports) return;
    if (!target.node->is_switch()) return read_port(target, target.ports[0], target.ports[0]->number);
    std::ranges::copy_if(target.ports, std::inserter(target.unmapped, target.unmapped.end()), takes_a_cable);
    map_ports(target, 1);
  });
}

void PhysicalReader::read_chassis(Target& target) {
  NodeReadings& readings = layer_.nodes[target.node.id()];
  ask(target, attribute::chip_heat, 0, [&readings](const ChipHeat& heat) {
    readings.celsius = heat.celsius;
    readings.highest_celsius = heat.highest_celsius;
  });
  ask(target, attribute::chassis_label, 0, [&readings](const ChassisLabel& label) {
    readings.serial = label.serial;
    readings.part_number = label.part_number;
  });
  ask(target, attribute::tachometers, 0, [this, &target, &readings](unsigned in_use) {
    for (uint8_t fan = 0; in_use >> fan != 0; ++fan) {
      if ((in_use >> fan & 1) != 0)
        ask(target, attribute::fan_rpm, fan, [&readings, fan](uint16_t rpm) { readings.fan_rpm[fan] = rpm; });
    }
  });
}

/// A switch's registers go by local port numbers, of which it has up to two for each port, in an order of its
/// own. They are asked one after the other, so the lowest that leads to a port counts.
void PhysicalReader::map_ports(Target& target, uint32_t local_port) {
  constexpr size_t local_ports_of_quantum_2 = 130;
  if (target.unmapped.empty() ||
      local_port > std::max(2 * target.node.port_count(), local_ports_of_quantum_2))
    return;
  ask(
      target, attribute::port_mapping, local_port,
      [this, &target, local_port](uint16_t number) {
        const PortRef port =
            number <= UINT8_MAX ? target.node.port(static_cast<PortNumber>(number)) : PortRef();
        if (target.unmapped.erase(port) > 0) read_port(target, port, local_port);
        map_ports(target, local_port + 1);
      },
      [this, &target, local_port](bool was_refused) {
        // Each failure has taken all its tries.
        constexpr unsigned most_failures = 3;
        if (was_refused || ++target.mapping_failures < most_failures) map_ports(target, local_port + 1);
      });
}

void PhysicalReader::read_port(Target& target, PortRef port, uint32_t local_port) {
  ask(target, attribute::cage, local_port, [this, &target, port, local_port](const Cage& cage) {
    if (cage.module) read_module(target, port, local_port, *cage.module);
  });
  ask(target, attribute::link_down_cause, local_port,
      [this, port](const LinkDownCause& cause) { layer_.ports[port.id()].last_down = cause; });
  if (port->link_is_down()) return;
  ask(target, attribute::fec_mode, local_port,
      [this, port](const FecMode& mode) { layer_.ports[port.id()].fec = mode; });
  ask(target, attribute::bit_errors, local_port, [this, port](BitErrors errors) {
    if (errors.milliseconds == 0) return;
    if (port->rate) errors.by_lane.resize(std::min<size_t>(port->rate->width, most_lanes));
    layer_.ports[port.id()].errors = std::move(errors);
  });
}

/// Two ports may share a module, and each of them tells of all its lanes.
void PhysicalReader::read_module(Target& target, PortRef port, uint32_t local_port, const Module& module) {
  const auto keep = [this, port, module](const LaneMapping& lanes) {
    Module& kept = layer_.ports[port.id()].module.emplace(module);
    kept.received.dbm = lanes_of(module.received.dbm, lanes.receiving);
    kept.sent.dbm = lanes_of(module.sent.dbm, lanes.sending);
    kept.drop_meaningless(*port);
  };
  if (module.is_optical != true || (module.received.dbm.empty() && module.sent.dbm.empty())) return keep({});
  ask(target, attribute::lane_mapping, local_port, keep, [keep](bool was_refused) {
    const std::vector<uint8_t> first_four{0, 1, 2, 3};
    keep(was_refused ? LaneMapping{first_four, first_four} : LaneMapping());
  });
}

/// One gap for a node, and one for many nodes that fail alike, as they all do when they have a vendor key.
void PhysicalReader::report_failures() {
  constexpr size_t most_separate = 4;
  std::map<std::pair<std::string_view, std::string>, std::vector<NodeRef>> alike;
  for (const auto& [node, failure] : first_failures_) {
    if (failure.outcome != MadOutcome::deadline)
      alike[{failure.attribute->name, failure.reason()}].push_back(node);
  }
  for (auto& [failure, nodes] : alike) {
    std::string reason = failure.second;
    if (nodes.size() > most_separate) {
      reason += fmt::format("; the same on {}", counted(nodes.size() - 1, "other node"));
      nodes = {*std::ranges::min_element(nodes, [](NodeRef a, NodeRef b) { return a.is_listed_before(b); })};
    }
    for (const NodeRef node : nodes) {
      Gap& gap = sweep_.gaps.emplace_back(gap_at(GapKind::vendor_query, node));
      gap.attribute = failure.first;
      gap.reason = reason;
    }
  }
}

}  // namespace

void read_physical_layer(MadEngine& engine, SweepBuilder& builder, VendorData wanted) {
  auto layer = std::make_shared<const PhysicalLayer>(PhysicalReader(engine, builder, wanted).run());
  builder.sweep().physical = std::move(layer);
}

}  // namespace rdmakit
