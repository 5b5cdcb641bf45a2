#include "store/fabric/port_row.hpp"

#include "store/json_members.hpp"

namespace rdmakit {
namespace {

constexpr uint64_t widest_link = 12;

Guid guid_in(const Json& object) {
  const auto guid = parsed_in(object, "guid", parse_hex);
  if (!guid) throw UsageError("\"guid\" is missing");
  return *guid;
}

PortRef port_named_by(SweepBuilder& builder, const Json& object) {
  const NodeRef node = builder.add_node(guid_in(object));
  if (node->name.empty()) builder.edit(node).name = text_in(object, "name");
  builder.edit(node).type = parsed_in(object, "type", parse_node_type).value_or(node->type);
  const PortRef port =
      builder.add_far_end(node, checked_port_number(as_unsigned(required_member(object, "port"), "port")));
  if (port->label.empty()) builder.edit(port).label = text_in(object, "label");
  return port;
}

void read_link(Port& port, const Json& row) {
  port.lid = unicast_lid(number_in<Lid>(row, "lid").value_or(0));
  if (const Json* lmc = optional_member(row, "lmc"))
    port.lmc = static_cast<uint8_t>(as_unsigned(*lmc, "lmc", 7));
  port.master_lid = unicast_lid(number_in<Lid>(row, "sm_lid").value_or(0));
  port.port_guid = parsed_in(row, "port_guid", parse_hex);
  port.state = parsed_in(row, "state", parse_port_state).value_or(PortState::unknown);
  port.physical_state =
      parsed_in(row, "physical_state", parse_physical_state).value_or(PhysicalState::unknown);
  const auto width = number_in<uint8_t>(row, "width");
  const auto speed = parsed_in(row, "speed", parse_link_speed);
  if (width && (*width == 0 || *width > widest_link)) throw UsageError("\"width\" cannot be {}", *width);
  if (width && speed) port.rate = LinkRate{*width, *speed};
}

void read_abilities(LinkAbilities& abilities, const Json& row) {
  abilities.fastest_supported = parsed_in(row, "fastest_supported", parse_link_speed);
  for_each_in(row, "enabled_widths", [&](const Json& lanes) {
    abilities.enabled_widths |=
        static_cast<uint16_t>(1U << as_unsigned(lanes, "enabled_widths", widest_link));
  });
  for_each_in(row, "enabled_speeds", [&](const Json& name) {
    if (const auto enabled = parse_link_speed(as_text(name, "enabled_speeds"))) {
      abilities.enabled_speeds |= static_cast<uint16_t>(1U << static_cast<unsigned>(*enabled));
    }
  });
}

PortSample read_sample(const Json& row) {
  PortSample sample = read_counters(row, "counters");
  for_each_in(row, "saturated", [&](const Json& name) {
    const auto counter = find_port_counter(as_text(name, "saturated"));
    if (const auto value = counter ? sample[*counter] : std::nullopt) sample.set(*counter, *value, true);
  });
  for_each_in(row, "invalid", [&](const Json& name) {
    if (const auto counter = find_port_counter(as_text(name, "invalid"))) sample.mark_invalid(*counter);
  });
  return sample;
}

}  // namespace

PortRef read_port_row(SweepBuilder& builder, const Json& row) {
  const PortRef port = port_named_by(builder, row);
  Sweep& sweep = builder.sweep();
  if (sweep.selected.contains(port))
    throw UsageError("port {} of {} is listed twice", port->number, guid_text(port.node()->guid));
  sweep.selected.insert(port);
  Node& node = builder.edit(port.node());
  node.vendor_id = number_in<uint32_t>(row, "vendor_id");
  node.device_id = number_in<uint16_t>(row, "device_id");
  read_link(builder.edit(port), row);
  read_abilities(builder.edit(port).abilities, row);
  if (const Json* peer = optional_member(row, "peer")) builder.connect(port, port_named_by(builder, *peer));
  sweep.sample(port) = read_sample(row);
  return port;
}

std::optional<SubnetManagers> read_subnet_managers(const Json& head) {
  if (optional_member(head, "subnet_managers") == nullptr) return std::nullopt;
  SubnetManagers managers;
  for_each_in(head, "subnet_managers", [&](const Json& row) {
    managers.push_back({guid_in(row), number_in<PortNumber>(row, "port"), text_in(row, "name"),
                        number_in<Lid>(row, "lid"), parsed_in(row, "state", parse_manager_state),
                        number_in<uint8_t>(row, "priority")});
  });
  return managers;
}

PortSample read_counters(const Json& object, const char* name) {
  PortSample sample;
  const Json* member = optional_member(object, name);
  if (member == nullptr) return sample;
  if (!member->is_object()) throw UsageError("\"{}\" is not an object", name);
  sample.reserve(std::min(member->size(), port_counter_count));
  for (const auto& item : member->items()) {
    const auto counter = find_port_counter(item.key());
    if (counter && !item.value().is_null()) sample.set(*counter, as_unsigned(item.value(), item.key()));
  }
  return sample;
}

}  // namespace rdmakit
