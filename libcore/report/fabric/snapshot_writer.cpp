#include "report/fabric/snapshot_writer.hpp"

#include <algorithm>

#include "analysis/fabric/naming.hpp"
#include "report/fabric/common.hpp"

namespace rdmakit {
namespace {

void write_link_members(JsonWriter& json, const FabricPort& port) {
  write_port_identity(json, port);
  json.member("type", type_value(*port.node));
  json.member("lid", port.lid);
  json.member("state", state_value(port));
  json.member("width", width_value(port.rate));
  json.member("speed", speed_value(port.rate));
  json.member("gbps", gbps_value(port.rate));
  write_peer(json, port);
}

void write_counter_members(JsonWriter& json, const FabricPort& port) {
  json.key("counters").object([&] {
    for (const PortCounterInfo& counter : port_counters()) {
      if (const auto value = port.counters[counter.id]) json.member(counter.info.name, *value);
    }
  });
  json.key("saturated").array([&] {
    for (const PortCounterInfo& counter : port_counters()) {
      if (port.counters.saturated(counter.id)) json.value(counter.info.name);
    }
  });
  json.member("port_guid", guid_text(port.port_guid));
}

/// What `check` needs to judge a saved link as it would a live one.
void write_ability_members(JsonWriter& json, const FabricPort& port) {
  const LinkAbilities& abilities = port.abilities;
  const auto write_bits = [&](std::string_view key, unsigned mask, Value (*name_of)(unsigned bit)) {
    if (mask == 0) return json.member(key, Value());
    json.key(key).array([&] {
      for (unsigned bit = 0; mask >> bit != 0; ++bit) {
        if ((mask >> bit & 1) != 0) json.value(name_of(bit));
      }
    });
  };
  json.member("physical_state", port.physical_state != PhysicalState::unknown
                                    ? Value(to_string(port.physical_state))
                                    : Value());
  json.member("lmc", port.lid ? Value(port.lmc) : Value());
  json.member("vendor_id", port.node->vendor_id);
  json.member("device_id", port.node->device_id);
  write_bits("enabled_widths", abilities.enabled_widths, [](unsigned lanes) { return Value(lanes); });
  write_bits("enabled_speeds", abilities.enabled_speeds,
             [](unsigned speed) { return Value(to_string(static_cast<LinkSpeed>(speed))); });
  json.member("fastest_supported",
              abilities.fastest_supported ? Value(to_string(*abilities.fastest_supported)) : Value());
}

}  // namespace

void write_snapshot(JsonWriter& json, const Fabric& fabric) {
  const auto ports = listed_ports(fabric);
  json.member("time_known", fabric.time.has_value());
  json.member("whole_fabric", fabric.whole && ports.size() == fabric.ports().size());
  json.member("totals", fabric.totals);
  json.member("cabling_cached", fabric.cabling_is_cached);
  json.key("ports").objects(ports, [&](const FabricPort* port) {
    write_link_members(json, *port);
    json.member("tx_bytes", in_base_units(*port, PortCounter::xmit_data));
    json.member("rx_bytes", in_base_units(*port, PortCounter::rcv_data));
    write_counter_members(json, *port);
    write_ability_members(json, *port);
  });
}

void write_fabric_state(JsonWriter& json, const FabricHistory& history) {
  json.member("time", history.last.time ? Value(to_rfc3339(*history.last.time)) : Value());
  json.key("ports").objects(listed_ports(history.last), [&](const FabricPort* port) {
    write_link_members(json, *port);
    write_counter_members(json, *port);
    const auto past = history.ports.find(port);
    if (past == history.ports.end()) return;
    if (past->second.read_time) json.member("read_time", to_rfc3339(*past->second.read_time));
    if (past->second.carried.empty()) return;
    json.key("carried").object([&] {
      for (const auto& [counter, amount] : past->second.carried)
        json.member(describe(counter).info.name, amount);
    });
  });
}

Value in_base_units(const FabricPort& port, PortCounter counter) {
  const auto value = port.counters[counter];
  if (!value || describe(counter).info.unit != CounterUnit::words) return value;
  const bool fits = *value <= all_ones(64) / bytes_per_word;
  return fits ? Value(*value * bytes_per_word) : Value(static_cast<double>(*value) * bytes_per_word);
}

}  // namespace rdmakit
