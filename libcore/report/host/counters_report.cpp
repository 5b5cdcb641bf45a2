#include "report/host/counters_report.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "format/table_writer.hpp"
#include "report/host/counter_metrics.hpp"
#include "report/host/ethernet_report.hpp"
#include "report/host/port_fields.hpp"

namespace rdmakit {
namespace {

FieldTable<PortRow> columns_per_port() {
  using Row = const PortRow&;
  const FieldTable<PortRow> digests{
      {{"errors", Cell::count, In::columns,
        "The sum of the port's error counters, since they were last cleared"},
       [](Row row) { return error_total(*row.port); },
       [](Row row) { return error_total(*row.port) > 0U ? Tone::warning : Tone::plain; },
       nullptr,
       [](Row row) { return row.port->errors_are_partial && error_total(*row.port); }},
      {{"counters", Cell::elastic, In::csv,
        "Every counter of the port as NAME=VALUE; + marks a saturated one"},
       [](Row row) { return all_counters(row.port->counters); }},
      {{"device_counters", Cell::elastic, In::csv, "The same for the device as a whole"},
       [](Row row) { return all_counters(row.device->counters); }},
  };
  // The digests come first, since JSON has another member that is named "counters".
  const FieldTable<PortRow> shared = pick_fields(
      digests + port_row_fields(device_identity_fields(), port_link_fields() + port_counter_fields()),
      {"device",
       "port",
       {"driver", In::request},
       "state",
       {"physical_state", In::request},
       {"link_layer", In::request},
       "gbps",
       {"width", In::request},
       {"speed", In::request},
       "tx_bytes",
       "rx_bytes",
       "tx_packets",
       "rx_packets",
       "errors",
       "netdev",
       "counters",
       "device_counters",
       "role"});
  return shared + port_row_fields({}, port_ethernet_columns());
}

/// Whose counters: a port's or a whole device's.
struct CounterHolder {
  const std::string* device = nullptr;
  std::optional<unsigned> port;
  const Counters* counters = nullptr;
  std::span<const EthernetLink> links;

  std::string label() const { return port ? fmt::format("{}/{}", *device, *port) : *device; }
};

std::vector<CounterHolder> counter_holders(const HostSnapshot& host) {
  std::vector<CounterHolder> holders;
  for (const HostDevice& device : host.devices) {
    holders.push_back({&device.name, std::nullopt, &device.counters});
    for (const HostPort& port : device.ports) {
      holders.push_back({&device.name, port.number, &port.counters});
      if (port.ethernet) holders.back().links = port.ethernet->links;
    }
  }
  return holders;
}

/// A counter of sysfs or of ethtool.
struct CounterRow {
  CounterHolder holder;
  std::string_view group;
  Counter counter;
  std::optional<std::string_view> unit;
  std::optional<std::string_view> netdev;
};

std::vector<CounterRow> counter_rows(const CounterHolder& holder) {
  std::vector<CounterRow> rows;
  for (const Counter& counter : *holder.counters) {
    rows.push_back({holder, directory_of(counter.group), counter});
    if (counter.info != nullptr) rows.back().unit = to_string(counter.info->unit);
  }
  for (const EthernetLink& link : holder.links) {
    for (const auto& [name, value] : link.statistics) {
      CounterRow& row =
          rows.emplace_back(CounterRow{holder, "ethtool", {.name = name, .value = value}, {}, link.netdev});
      const NativeCounter* native = find_native_counter(name);
      if (native == nullptr) continue;
      row.counter.info = &describe(native->key.counter).info;
      row.unit = describe(native->key.counter).unit;
    }
  }
  return rows;
}

FieldTable<CounterRow> columns_per_counter() {
  using Row = const CounterRow&;
  return {
      {{"device", Cell::text, In::columns, "The device's name"}, [](Row row) { return *row.holder.device; }},
      {{"port", Cell::number, In::columns, "The port's number; none for the device as a whole"},
       [](Row row) { return row.holder.port; }},
      {{"group", Cell::text, In::columns, "counters, counters_ext, hw_counters or ethtool"},
       [](Row row) { return row.group; }},
      {{"netdev", Cell::elastic, In::table_if_known | In::csv_end, "For ethtool, the physical port"},
       [](Row row) { return row.netdev; }},
      {{"counter", Cell::elastic, In::columns, "Its native name"}, [](Row row) { return row.counter.name; }},
      {{"value", Cell::number, In::columns, "In its native unit"},
       [](Row row) { return row.counter.value; },
       [](Row row) { return tone_of(row.counter); }},
      {{"unit", Cell::text, In::csv, "What it counts; a word is four bytes"},
       [](Row row) { return row.unit; }},
      {{"saturated", Cell::text, In::csv, "Whether it is stuck at its largest value"},
       [](Row row) { return row.counter.saturated; }},
      {{"meaning", Cell::elastic, In::request, "What the catalogue says of it"},
       [](Row row) { return row.counter.info != nullptr ? Value(row.counter.info->meaning) : Value(); }},
  };
}

Table table_per_counter(const HostSnapshot& host) {
  std::vector<CounterRow> rows;
  for (const CounterHolder& holder : counter_holders(host)) {
    for (CounterRow& row : counter_rows(holder)) rows.push_back(std::move(row));
  }
  return make_table(columns_per_counter(), std::move(rows));
}

void write_errors(Page& page, const std::vector<CounterHolder>& holders) {
  std::vector<std::pair<std::string, std::string>> lines;
  size_t indent = 0;
  bool saturated = false;
  for (const CounterHolder& holder : holders) {
    std::string errors = notable_counters(*holder.counters);
    if (errors.empty()) continue;
    indent = std::max(indent, display_width(printable(holder.label())) + 2);
    lines.emplace_back(holder.label(), std::move(errors));
    for (const Counter& counter : *holder.counters) saturated = saturated || counter.saturated;
  }
  if (lines.empty()) return;
  page.end_line();
  for (const auto& [label, errors] : lines)
    page.write(label, Tone::strong).paragraph(errors, indent, Tone::warning);
  if (saturated) page.paragraph("+ is saturated: the true count is higher.", indent, Tone::faint);
}

void write_every_counter(Page& page, const CounterHolder& holder) {
  constexpr size_t value_end = 62;
  std::string previous;
  for (const CounterRow& row : counter_rows(holder)) {
    const Counter& counter = row.counter;
    std::string heading =
        fmt::format("{} {}{}{}", holder.label(), row.group, row.netdev ? " " : "", row.netdev.value_or(""));
    if (heading != previous) {
      page.end_line();
      page.write(heading, Tone::strong).end_line();
    }
    previous = std::move(heading);
    const std::string value = std::to_string(counter.value);
    page.pad_to(2)
        .write(counter.name)
        .write(" ")
        .pad_to(value_end - value.size())
        .write(value, tone_of(counter));
    const std::string_view unit = row.unit.value_or("");
    if (unit == "words" || unit.ends_with("seconds")) page.write(" ").write(unit, Tone::faint);
    if (counter.saturated) page.write(" saturated", Tone::warning);
    page.end_line();
  }
}

void write_counters_prose(Page& page, const HostSnapshot& host, const CountersView& view) {
  TableWriter().write(page, make_table(columns_per_port(), port_rows(host)), {});
  write_ethernet_table(page, host);
  const auto holders = counter_holders(host);
  if (!view.every_counter) return write_errors(page, holders);
  for (const CounterHolder& holder : holders) write_every_counter(page, holder);
}

void write_link_metrics(MetricWriter& metrics, const std::vector<const HostPort*>& ports,
                        const std::vector<LabelledCounters>& labelled) {
  const auto gauge = [&](std::string_view name, std::string_view help, const auto& value_of) {
    metrics.family(name, MetricType::gauge, help);
    for (size_t i = 0; i < ports.size(); ++i) metrics.sample(labelled[i].labels, value_of(*ports[i]));
  };
  metrics.family("rdma_port_info", MetricType::gauge, "1 for each port; the labels describe it.");
  const auto link = port_link_fields();
  for (const HostPort* port : ports) metrics.sample(labels_of(link, *port), 1);
  gauge("rdma_port_active", "1 if the port can carry traffic.",
        [](const HostPort& port) { return port.state_code ? Value(port.active()) : Value(); });
  gauge("rdma_port_state", "1 down, 2 init, 3 armed, 4 active, 5 active with errors deferred.",
        [](const HostPort& port) { return port.state_code; });
  gauge("rdma_port_physical_state",
        "1 sleep, 2 polling, 3 disabled, 4 training, 5 link up, 6 recovery, 7 test.",
        [](const HostPort& port) { return port.physical_state_code; });
  gauge("rdma_port_rate_bytes_per_second", "The link's nominal rate in each direction.",
        [](const HostPort& port) {
          const auto rate = port.rate();
          return rate ? Value(rate->bytes_per_second()) : Value();
        });
  gauge("rdma_port_lanes", "The link's width.",
        [](const HostPort& port) { return port.rate().value_or(PortRate{}).width; });
}

void write_host_metrics(MetricWriter& metrics, const HostSnapshot& host) {
  std::vector<const HostPort*> ports;
  std::vector<LabelledCounters> of_ports;
  std::vector<LabelledCounters> of_devices;
  metrics.family("rdma_device_info", MetricType::gauge, "1 for each device; the labels describe it.");
  const auto identity = device_identity_fields();
  for (const HostDevice& device : host.devices) {
    metrics.sample(labels_of(identity, device), 1);
    of_devices.push_back({{{"device", device.name}}, &device.counters});
    for (const HostPort& port : device.ports) {
      ports.push_back(&port);
      of_ports.push_back({{{"device", device.name}, {"port", port.number}}, &port.counters});
    }
  }
  write_link_metrics(metrics, ports, of_ports);
  write_counter_metrics(metrics, "rdma_port", of_ports);
  write_counter_metrics(metrics, "rdma_device", of_devices);
}

}  // namespace

std::vector<ColumnSpec> counters_columns(const CountersView& view) {
  return view.row_per_counter ? column_specs(columns_per_counter()) : column_specs(columns_per_port());
}

Report counters_report(const HostSnapshot& host, const CountersView& view) {
  Report report = host_report(host);
  if (view.row_per_counter) {
    report.table = [&host] { return table_per_counter(host); };
  } else {
    report.table = [&host] { return make_table(columns_per_port(), port_rows(host)); };
    report.prose = [&host, view](Page& page) { write_counters_prose(page, host, view); };
  }
  report.json = [&host](JsonWriter& json) {
    write_devices_and_ports(json, host, device_identity_fields() + device_counter_fields(),
                            port_link_fields() + port_counter_fields(), write_ethernet_member);
  };
  report.metrics = [&host, view](MetricWriter& metrics) {
    write_host_metrics(metrics, host);
    write_ethernet_metrics(metrics, host, view.ethtool_metrics);
  };
  return report;
}

}  // namespace rdmakit
