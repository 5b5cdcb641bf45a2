#include "report/host/port_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "model/host/traffic.hpp"

namespace rdmakit {
namespace {

Value state_of(const HostPort& port) {
  return port.state_code ? Value(to_string(port.state())) : Value();
}

Value physical_state_of(const HostPort& port) {
  return port.physical_state_code ? Value(to_string(port.physical_state())) : Value();
}

Value width_of(const HostPort& port) {
  const auto rate = port.rate();
  return rate ? Value(rate->width) : Value();
}

Value speed_of(const HostPort& port) {
  const auto rate = port.rate();
  return rate && rate->speed ? Value(to_string(*rate->speed)) : Value();
}

const HostPort& blank_port() {
  static const HostPort blank;
  return blank;
}

const FieldTable<PortRow>& shared_port_columns() {
  using Row = const PortRow&;
  static const FieldTable<PortRow> columns{
      {{"device", Cell::text, {}, "The device's name"}, [](Row row) { return row.device->name; }},
      {{"port", Cell::number, {}, "The port's number"},
       [](Row row) { return row.port != &blank_port() ? Value(row.port->number) : Value(); }},
      {{"driver", Cell::text, {}, "The RDMA driver"}, [](Row row) { return row.device->driver; }},
      {{"state", Cell::text, {}, "down, init, armed or active"},
       [](Row row) { return state_of(*row.port); },
       [](Row row) {
         return row.port->active() ? Tone::good : row.device->is_virtual() ? Tone::faint : Tone::critical;
       }},
      {{"physical_state", Cell::text, {}, "polling, disabled, link_up and so on", "PHYSICAL"},
       [](Row row) { return physical_state_of(*row.port); }},
      {{"link_layer", Cell::text, {}, "InfiniBand, Ethernet or Unknown", "LINK"},
       [](Row row) { return row.port->link_layer; }},
      {{"gbps", Cell::number, {}, "The link's rate in Gb/s"}, [](Row row) { return row.port->gbps(); }},
      {{"width", Cell::number, {}, "The link's lanes"}, [](Row row) { return width_of(*row.port); }},
      {{"speed", Cell::text, {}, "A lane's speed, such as HDR"}, [](Row row) { return speed_of(*row.port); }},
      {{"netdev", Cell::elastic, {}, "The port's network interface"},
       [](Row row) { return row.port->netdev; }},
  };
  return columns;
}

void write_group(JsonWriter& json, const Counters& counters, CounterGroup group) {
  json.key(directory_of(group)).object([&] {
    for (const Counter& counter : counters) {
      if (counter.group == group && counter.type() != CounterType::setting)
        json.member(counter.name, counter.value);
    }
  });
}

void write_settings_and_saturation(JsonWriter& json, const Counters& counters) {
  json.key("settings").object([&] {
    for (const Counter& counter : counters) {
      if (counter.type() == CounterType::setting) json.member(counter.name, counter.value);
    }
  });
  json.key("saturated").array([&] {
    for (const Counter& counter : counters) {
      if (counter.saturated) json.value(counter.name);
    }
  });
}

bool is_notable(const Counter& counter) {
  return counter.saturated || (counter.value != 0 && is_error(counter.symptom()));
}

std::string spell_counters(const Counters& counters, bool only_notable) {
  std::vector<std::string> words;
  for (const Counter& counter : counters) {
    if (only_notable && !is_notable(counter)) continue;
    words.push_back(fmt::format("{}={}{}", counter.name, counter.value, counter.saturated ? "+" : ""));
  }
  return join(words, " ");
}

}  // namespace

std::vector<PortRow> port_rows(const HostSnapshot& host) {
  std::vector<PortRow> rows;
  for (const HostDevice& device : host.devices) {
    if (device.ports.empty()) rows.push_back({&device, &blank_port()});
    for (const HostPort& port : device.ports) rows.push_back({&device, &port});
  }
  return rows;
}

Field<PortRow> port_column(std::string_view name, In uses) {
  for (const Field<PortRow>& known : shared_port_columns()) {
    if (known.spec.name != name) continue;
    Field<PortRow> column = known;
    column.spec.uses = uses;
    return column;
  }
  throw std::logic_error(fmt::format("no shared column {}", name));
}

Report host_report(const HostSnapshot& host) {
  Report report{.problems = host.problems, .host = host.host, .time = host.time};
  if (host.devices.empty()) report.notes.emplace_back("no RDMA devices");
  return report;
}

void write_device_identity(JsonWriter& json, const HostDevice& device) {
  json.member("device", device.name);
  json.member("driver", device.driver);
  json.member("firmware", device.firmware);
  json.member("board", device.board);
  json.member("model", device.model);
  json.member("guid", guid_text(device.guid));
}

void write_device_counters(JsonWriter& json, const HostDevice& device) {
  write_group(json, device.counters, CounterGroup::hardware);
  write_settings_and_saturation(json, device.counters);
}

void write_port_link(JsonWriter& json, const HostPort& port) {
  json.member("device", port.device);
  json.member("port", port.number);
  json.member("state", state_of(port));
  json.member("physical_state", physical_state_of(port));
  json.member("link_layer", port.link_layer);
  json.member("gbps", port.gbps());
  json.member("width", width_of(port));
  json.member("speed", speed_of(port));
  json.member("netdev", port.netdev);
}

void write_port_counters(JsonWriter& json, const HostPort& port) {
  for (const Traffic total : traffic_totals)
    json.member(to_string(total), traffic_total(port.counters, total));
  json.member("counter_source",
              port.counter_source == CounterSource::none
                  ? Value()
                  : Value(port.counter_source == CounterSource::sysfs ? "sysfs" : "netlink"));
  for (const CounterGroup group : counter_groups) write_group(json, port.counters, group);
  write_settings_and_saturation(json, port.counters);
}

std::optional<uint64_t> error_total(const Counters& counters) {
  std::optional<uint64_t> total;
  for (const Counter& counter : counters) {
    if (!is_error(counter.symptom())) continue;
    total = total.value_or(0) + std::min(counter.value, all_ones(64) - total.value_or(0));
  }
  return total;
}

std::string notable_counters(const Counters& counters) {
  return spell_counters(counters, true);
}

std::string all_counters(const Counters& counters) {
  return spell_counters(counters, false);
}

Tone tone_of(const Counter& counter) {
  if (counter.value == 0) return Tone::faint;
  return is_notable(counter) ? Tone::warning : Tone::plain;
}

}  // namespace rdmakit
