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

}  // namespace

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

PhysicalReader::Target& PhysicalReader::add_target(const PortGroup& ports) {
  return targets_.emplace_back(Target{ports, ports[0].node()});
}

void PhysicalReader::read_general_info(Target& target, std::function<void(const GeneralInfo&)> take) {
  ask(target, attribute::general_info, 0, std::move(take));
}

void PhysicalReader::read_all(const PortGroup& ports, VendorData wanted) {
  Target& target = add_target(ports);
  read_general_info(target, [this, &target, wanted](const GeneralInfo& info) {
    NodeReadings& readings = layer_.nodes[target.node.id()];
    readings.firmware = info.firmware;
    readings.psid = info.psid;
    builder_.edit(target.node).uptime_seconds = info.uptime_seconds;
    target.offers_registers = info.offers_registers;
    read_chassis(target);
    if (wanted != VendorData::nodes_and_ports) return;
    find_ports(target, [this](const RegisterPort& port) {
      read_cable(port);
      if (port.port->link_is_down()) return;
      read_fec_mode(port);
      read_bit_errors(port);
    });
  });
}

void PhysicalReader::find_ports(Target& target, std::function<void(const RegisterPort&)> on_found) {
  if (!target.node->is_switch()) return on_found({&target, target.ports[0], target.ports[0]->number});
  target.on_found = std::move(on_found);
  std::ranges::copy_if(target.ports, std::inserter(target.unmapped, target.unmapped.end()), takes_a_cable);
  map_ports(target, 1);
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
  while (target.skips && target.skips(local_port)) ++local_port;
  if (target.unmapped.empty() ||
      local_port > std::max(2 * target.node.port_count(), local_ports_of_quantum_2))
    return;
  ask(
      target, attribute::port_mapping, local_port,
      [this, &target, local_port](uint16_t number) {
        const PortRef port =
            number <= UINT8_MAX ? target.node.port(static_cast<PortNumber>(number)) : PortRef();
        if (target.unmapped.erase(port) > 0) target.on_found({&target, port, local_port});
        map_ports(target, local_port + 1);
      },
      [this, &target, local_port](bool was_refused) {
        // Each failure has taken all its tries.
        constexpr unsigned most_failures = 3;
        if (was_refused || ++target.mapping_failures < most_failures) map_ports(target, local_port + 1);
      });
}

void PhysicalReader::read_cable(const RegisterPort& at) {
  ask(*at.target, attribute::cage, at.local_port, [this, at](const Cage& cage) {
    if (cage.module) read_module(*at.target, at.port, at.local_port, *cage.module);
  });
  ask(*at.target, attribute::link_down_cause, at.local_port,
      [this, port = at.port](const LinkDownCause& cause) { layer_.ports[port.id()].last_down = cause; });
}

void PhysicalReader::read_fec_mode(const RegisterPort& at) {
  ask(*at.target, attribute::fec_mode, at.local_port,
      [this, port = at.port](const FecMode& mode) { layer_.ports[port.id()].fec = mode; });
}

void PhysicalReader::read_bit_errors(const RegisterPort& at) {
  ask(*at.target, attribute::bit_errors, at.local_port, [this, port = at.port](BitErrors errors) {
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
    drop_meaningless(kept, *port);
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
      Gap& gap = builder_.sweep().gaps.emplace_back(gap_at(GapKind::vendor_query, node));
      gap.attribute = failure.first;
      gap.reason = reason;
    }
  }
}

void read_physical_layer(MadEngine& engine, SweepBuilder& builder, VendorData wanted) {
  Sweep& sweep = builder.sweep();
  // What comes by LID does not say whose it is.
  std::set<Guid> doubtful;
  std::set<Guid> unreachable;
  for (const Gap& gap : sweep.gaps) {
    if (gap.guid && gap.kind == GapKind::duplicate_lid) doubtful.insert(*gap.guid);
    const bool has_no_agent =
        gap.kind == GapKind::counter_query && gap.attribute == attribute::class_port_info.name;
    if (gap.guid && (gap.kind == GapKind::stale_lid || has_no_agent)) unreachable.insert(*gap.guid);
  }
  PhysicalReader reader(engine, builder);
  SubnetAgents agents(engine, builder.topology());
  for (const PortGroup& group : selected_port_groups(sweep)) {
    const NodeRef node = group[0].node();
    if (!attribute::general_info.is_offered({*node}) || unreachable.contains(node->guid)) continue;
    if (!is_addressable(group)) {
      if (group[0]->link_is_up()) sweep.gaps.push_back(gap_at(GapKind::not_configured, group));
    } else if (sweep.cabling_is_cached || doubtful.contains(node->guid)) {
      verify_lid(agents, sweep, group, [&reader, group, wanted] { reader.read_all(group, wanted); });
    } else {
      reader.read_all(group, wanted);
    }
  }
  engine.run();
  reader.report_failures();
  sweep.physical = std::make_shared<const PhysicalLayer>(std::move(reader.layer()));
}

}  // namespace rdmakit
