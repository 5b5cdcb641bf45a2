#include "store/fabric/port_row.hpp"

#include "model/fabric/planes.hpp"

namespace rdmakit {
namespace {

constexpr uint64_t widest_link = 12;

Guid guid_in(const JsonValue& object) {
  const auto guid = object.parsed("guid", parse_hex);
  if (!guid) throw UsageError("\"guid\" is missing");
  return *guid;
}

PortRef port_named_by(SweepBuilder& builder, const JsonValue& object) {
  const NodeRef node = builder.add_node(guid_in(object));
  if (node->name.empty()) builder.edit(node).name = object.text("name");
  builder.edit(node).type = object.parsed("type", parse_node_type).value_or(node->type);
  const PortRef port =
      builder.add_far_end(node, checked_port_number(unsigned_of(object.require("port"), "port")));
  if (port->label.empty()) builder.edit(port).label = object.text("label");
  return port;
}

/// A row has these members only where they are known.
void read_belonging(SweepBuilder& builder, PortRef port, const JsonValue& row) {
  for (const PortRef end : {port, port.peer()}) {
    if (end && !row.text("subnet").empty()) builder.edit(end).subnet = row.text("subnet");
  }
  const JsonValue* plane = row.find("chip_plane");
  if (plane == nullptr) return;
  Node& chip = builder.edit(port.node());
  chip.plane = static_cast<uint8_t>(unsigned_of(*plane, "chip_plane", most_planes));
  chip.system_guid = row.parsed("system_guid", parse_hex).value_or(chip.guid);
}

void read_link(Port& port, const JsonValue& row) {
  port.lid = unicast_lid(row.number<Lid>("lid").value_or(0));
  if (const JsonValue* lmc = row.find("lmc")) port.lmc = static_cast<uint8_t>(unsigned_of(*lmc, "lmc", 7));
  port.master_lid = unicast_lid(row.number<Lid>("sm_lid").value_or(0));
  port.port_guid = row.parsed("port_guid", parse_hex);
  port.state = row.parsed("state", parse_port_state).value_or(PortState::unknown);
  port.physical_state = row.parsed("physical_state", parse_physical_state).value_or(PhysicalState::unknown);
  const auto width = row.number<uint8_t>("width");
  const auto speed = row.parsed("speed", parse_link_speed);
  if (width && (*width == 0 || *width > widest_link)) throw UsageError("\"width\" cannot be {}", *width);
  if (width && speed) port.rate = LinkRate{*width, *speed};
}

void read_abilities(LinkAbilities& abilities, const JsonValue& row) {
  abilities.fastest_supported = row.parsed("fastest_supported", parse_link_speed);
  row.for_each("enabled_widths", [&](const JsonValue& lanes) {
    abilities.enabled_widths |=
        static_cast<uint16_t>(1U << unsigned_of(lanes, "enabled_widths", widest_link));
  });
  row.for_each("enabled_speeds", [&](const JsonValue& name) {
    if (const auto enabled = parse_link_speed(text_of(name, "enabled_speeds"))) {
      abilities.enabled_speeds |= static_cast<uint16_t>(1U << static_cast<unsigned>(*enabled));
    }
  });
}

PortSample read_sample(const JsonValue& row) {
  PortSample sample = read_counters(row, "counters");
  row.for_each("saturated", [&](const JsonValue& name) {
    const auto counter = find_port_counter(text_of(name, "saturated"));
    if (const auto value = counter ? sample[*counter] : std::nullopt) sample.set(*counter, *value, true);
  });
  row.for_each("invalid", [&](const JsonValue& name) {
    if (const auto counter = find_port_counter(text_of(name, "invalid"))) sample.mark_invalid(*counter);
  });
  return sample;
}

}  // namespace

PortRef read_port_row(SweepBuilder& builder, const JsonValue& row) {
  const PortRef port = port_named_by(builder, row);
  Sweep& sweep = builder.sweep();
  if (sweep.selected.contains(port))
    throw UsageError("port {} of {} is listed twice", port->number, guid_text(port.node()->guid));
  sweep.selected.insert(port);
  Node& node = builder.edit(port.node());
  node.vendor_id = row.number<uint32_t>("vendor_id");
  node.device_id = row.number<uint16_t>("device_id");
  read_link(builder.edit(port), row);
  read_abilities(builder.edit(port).abilities, row);
  if (const JsonValue* peer = row.find("peer")) builder.connect(port, port_named_by(builder, *peer));
  read_belonging(builder, port, row);
  sweep.sample(port) = read_sample(row);
  return port;
}

std::optional<SubnetManagers> read_subnet_managers(const JsonValue& head) {
  if (head.find("subnet_managers") == nullptr) return std::nullopt;
  SubnetManagers managers;
  head.for_each("subnet_managers", [&](const JsonValue& row) {
    managers.push_back({guid_in(row), row.number<PortNumber>("port"), std::string(row.text("name")),
                        row.number<Lid>("lid"), row.parsed("state", parse_manager_state),
                        row.number<uint8_t>("priority"), std::string(row.text("subnet"))});
  });
  return managers;
}

PortSample read_counters(const JsonValue& object, std::string_view name) {
  PortSample sample;
  const JsonValue* member = object.find(name);
  if (member == nullptr) return sample;
  if (member->type != JsonType::object) throw UsageError("\"{}\" is not an object", name);
  sample.reserve(std::min(member->children.size(), port_counter_count));
  const auto catalogue = port_counters();
  size_t next = 0;  // We write them in the catalogue's order, so the next is seldom searched for.
  for (const JsonValue& value : member->children) {
    const std::string_view key = value.key;
    const bool is_next = next < catalogue.size() && key == catalogue[next].info.name;
    const auto counter = is_next ? catalogue[next].id : find_port_counter(key);
    if (!counter || value.type == JsonType::null) continue;
    sample.set(*counter, unsigned_of(value, key));
    next = static_cast<size_t>(*counter) + 1;
  }
  return sample;
}

}  // namespace rdmakit
