#include "report/host/port_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/capped_sum.hpp"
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

/// It takes the device too, because an idle virtual function is normally down.
Tone state_tone(const PortRow& row) {
  const bool may_be_down = row.device->is_virtual() || row.port->role != PortRole::data;
  return row.port->active() ? Tone::good : may_be_down ? Tone::faint : Tone::critical;
}

Value counter_source_of(const HostPort& port) {
  if (port.counter_source == CounterSource::none) return {};
  return port.counter_source == CounterSource::sysfs ? "sysfs" : "netlink";
}

Field<HostPort> traffic_field(Traffic total, Cell cell, In uses, std::string help, std::string heading = {}) {
  return {{std::string(to_string(total)), cell, uses | In::json, std::move(help), std::move(heading)},
          [total](const HostPort& port) { return traffic_total(port.counters, total); },
          [total](const HostPort& port) {
            const auto reading = traffic_reading(port.counters, total);
            return reading && reading->saturated ? Tone::warning : Tone::plain;
          }};
}

/// A JSON object of the port's or device's counters that are `wanted`.
template <class Holder, class Wanted>
Field<Holder> counter_object_field(std::string_view name, Wanted wanted) {
  return {.spec = {.name = std::string(name), .uses = In::json},
          .json = [wanted](JsonWriter& json, const Holder& holder) {
            json.object([&] {
              for (const Counter& counter : holder.counters) {
                if (wanted(counter)) json.member(counter.name, counter.value);
              }
            });
          }};
}

/// The counters of each group, then the settings, then the names of the saturated counters.
template <class Holder>
FieldTable<Holder> raw_counter_fields(std::span<const CounterGroup> groups) {
  const auto is_setting = [](const Counter& counter) { return counter.type() == CounterType::setting; };
  FieldTable<Holder> fields;
  for (const CounterGroup group : groups) {
    fields.push_back(counter_object_field<Holder>(directory_of(group), [=](const Counter& counter) {
      return counter.group == group && !is_setting(counter);
    }));
  }
  fields.push_back(counter_object_field<Holder>("settings", is_setting));
  fields.push_back(
      {.spec = {.name = "saturated", .uses = In::json}, .json = [](JsonWriter& json, const Holder& holder) {
         json.array([&] {
           for (const Counter& counter : holder.counters) {
             if (counter.saturated) json.value(counter.name);
           }
         });
       }});
  return fields;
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

FieldTable<HostDevice> device_identity_fields() {
  using Row = const HostDevice&;
  constexpr In described = In::json | In::labels;
  return {
      {{"device", Cell::text, In::columns | described, "The device's name"},
       [](Row device) { return device.name; }},
      {{"driver", Cell::text, In::columns | described, "The RDMA driver"},
       [](Row device) { return device.driver; }},
      {{"firmware", Cell::text, In::columns | described, "The firmware's version"},
       [](Row device) { return device.firmware; }},
      {{"board", Cell::elastic, In::columns | described, "The board's id or PSID"},
       [](Row device) { return device.board; }},
      {{"model", Cell::elastic, In::csv | described, "The chip's type"},
       [](Row device) { return device.model; }},
      {{"guid", Cell::text, In::csv | described, "The node GUID"},
       [](Row device) { return guid_text(device.guid); }},
  };
}

FieldTable<HostDevice> device_counter_fields() {
  return raw_counter_fields<HostDevice>(std::array{CounterGroup::hardware});
}

FieldTable<HostPort> port_link_fields() {
  using Row = const HostPort&;
  constexpr In everywhere = In::columns | In::json | In::labels;
  return {
      {{.name = "device", .uses = In::json | In::labels}, [](Row port) { return port.device; }},
      {{"port", Cell::number, everywhere, "The port's number"},
       [](Row port) { return &port != &blank_port() ? Value(port.number) : Value(); }},
      {{"state", Cell::text, In::columns | In::json, "down, init, armed or active"}, state_of},
      {{"physical_state", Cell::text, In::csv | In::json, "polling, disabled, link_up and so on", "PHYSICAL"},
       physical_state_of},
      {{"link_layer", Cell::text, everywhere, "InfiniBand, Ethernet or Unknown", "LINK"},
       [](Row port) { return port.link_layer; }},
      {{"gbps", Cell::number, In::columns | In::json, "The link's rate in Gb/s"},
       [](Row port) { return port.gbps(); }},
      {{"width", Cell::number, In::csv | In::json, "The link's lanes"}, width_of},
      {{"speed", Cell::text, In::csv | In::json, "A lane's speed, such as HDR"}, speed_of},
      {{"netdev", Cell::elastic, everywhere, "The port's network interface"},
       [](Row port) { return port.netdev; }},
      {{"role", Cell::text, In::csv_end | In::json, "data, management or representor"},
       [](Row port) { return &port != &blank_port() ? Value(to_string(port.role)) : Value(); }},
  };
}

FieldTable<HostPort> port_counter_fields() {
  const FieldTable<HostPort> totals{
      traffic_field(Traffic::tx_bytes, Cell::bytes, In::columns, "Bytes sent", "TX"),
      traffic_field(Traffic::rx_bytes, Cell::bytes, In::columns, "Bytes received", "RX"),
      traffic_field(Traffic::tx_packets, Cell::count, In::request, "Packets sent"),
      traffic_field(Traffic::rx_packets, Cell::count, In::request, "Packets received"),
      {{.name = "counter_source", .uses = In::json}, counter_source_of},
  };
  return totals + raw_counter_fields<HostPort>(counter_groups);
}

FieldTable<PortRow> port_row_fields(const FieldTable<HostDevice>& of_device,
                                    const FieldTable<HostPort>& of_port) {
  FieldTable<PortRow> fields =
      fields_of_part<PortRow>(of_device,
                              [](const PortRow& row) -> const HostDevice& { return *row.device; }) +
      fields_of_part<PortRow>(of_port, [](const PortRow& row) -> const HostPort& { return *row.port; });
  for (Field<PortRow>& field : fields) {
    if (field.spec.name == "state") field.tone = state_tone;
  }
  return fields;
}

void write_devices_and_ports(JsonWriter& json, const HostSnapshot& host,
                             const FieldTable<HostDevice>& of_device, const FieldTable<HostPort>& of_port,
                             void (*write_more)(JsonWriter&, const HostPort&)) {
  write_objects(json.key("devices"), of_device, host.devices);
  json.key("ports").objects(all_ports(host), [&](const HostPort* port) {
    write_members(json, of_port, *port);
    if (write_more != nullptr) write_more(json, *port);
  });
}

Report host_report(const HostSnapshot& host) {
  Report report{.problems = host.problems, .host = host.host, .time = host.time};
  if (host.devices.empty()) report.notes.emplace_back("no RDMA devices");
  return report;
}

std::optional<uint64_t> error_total(const HostPort& port) {
  std::optional<uint64_t> total;
  for (const Counter& counter : port.counters) {
    if (!is_error(counter.symptom())) continue;
    total = capped_sum(total.value_or(0), counter.value);
  }
  return port.errors_are_partial && total == 0U ? std::nullopt : total;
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
