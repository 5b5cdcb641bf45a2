#include "report/host/inventory_report.hpp"

#include <algorithm>

#include "format/table_writer.hpp"
#include "report/host/port_fields.hpp"

namespace rdmakit {
namespace {

Value function_of(const HostDevice& device) {
  return device.function ? Value(to_string(*device.function)) : Value();
}

/// Each is a JSON member of the device too.
FieldTable<PortRow> placement_columns() {
  using Row = const PortRow&;
  return {
      {{"pci_address", Cell::text, In::columns, "Where it is on the PCI bus", "PCI"},
       [](Row row) { return row.device->pci_address; }},
      {{"pci_id", Cell::text, In::csv, "Its PCI vendor and device"},
       [](Row row) { return row.device->pci_id; }},
      {{"function", Cell::text, In::columns, "PF, VF, or SF for a subfunction", "FN"},
       [](Row row) { return function_of(*row.device); }},
      {{"parent_pci_address", Cell::text, In::csv, "A VF's physical function", "PARENT"},
       [](Row row) { return row.device->parent_pci_address; }},
      {{"numa_node", Cell::number, In::columns, "The NUMA node that it is attached to", "NUMA"},
       [](Row row) { return row.device->numa_node; }},
      {{"pcie_gts", Cell::number, In::csv, "The PCIe link's speed in GT/s"},
       [](Row row) { return row.device->pcie.gigatransfers; }},
      {{"pcie_width", Cell::number, In::csv, "The PCIe link's lanes"},
       [](Row row) { return row.device->pcie.width; }},
      {{"pcie_max_gts", Cell::number, In::csv, "The highest PCIe speed that the adapter can do"},
       [](Row row) { return row.device->pcie_capability.gigatransfers; }},
      {{"pcie_max_width", Cell::number, In::csv, "The most PCIe lanes that the adapter can use"},
       [](Row row) { return row.device->pcie_capability.width; }},
      {{"description", Cell::elastic, In::csv, "The name that the fabric sees"},
       [](Row row) { return row.device->description; }},
  };
}

FieldTable<PortRow> columns_of_inventory() {
  using Row = const PortRow&;
  FieldTable<PortRow> columns{
      port_column("device", In::columns),
      port_column("port", In::columns),
      port_column("driver", In::columns),
      {{"firmware", Cell::text, In::columns, "The firmware's version"},
       [](Row row) { return row.device->firmware; }},
      {{"board", Cell::elastic, In::columns, "The board's id or PSID"},
       [](Row row) { return row.device->board; }},
      {{"model", Cell::elastic, In::csv, "The chip's type"}, [](Row row) { return row.device->model; }},
      {{"guid", Cell::text, In::csv, "The node GUID"}, [](Row row) { return guid_text(row.device->guid); }},
      {{"pcie", Cell::text, In::table, "The PCIe link's generation and lanes"},
       [](Row row) { return to_string(row.device->pcie); },
       [](Row row) { return row.device->pcie_downgraded() ? Tone::warning : Tone::plain; }},
      port_column("link_layer", In::columns),
      port_column("state", In::columns),
      port_column("physical_state", In::csv),
      port_column("gbps", In::columns),
      port_column("width", In::csv),
      port_column("speed", In::csv),
      {{"lid", Cell::number, In::columns, "The port's base LID"}, [](Row row) { return row.port->lid; }},
      {{"sm_lid", Cell::number, In::csv, "The subnet manager's LID"},
       [](Row row) { return row.port->sm_lid; }},
      {{"port_guid", Cell::text, In::csv, "The port's own GUID"},
       [](Row row) { return guid_text(row.port->guid); }},
      port_column("netdev", In::columns),
  };
  const auto placement = placement_columns();
  const auto digest = std::find_if(columns.begin(), columns.end(),
                                   [](const Field<PortRow>& column) { return column.spec.name == "pcie"; });
  columns.insert(digest, placement.begin(), placement.end());
  return columns;
}

/// One row per port has too many columns for a terminal, so people get several narrow tables.
void write_inventory_prose(Page& page, const HostSnapshot& host, bool verbose) {
  const std::vector<PortRow> ports = port_rows(host);
  if (ports.empty()) return;
  std::vector<PortRow> devices = ports;
  const auto same_device = [](const PortRow& a, const PortRow& b) { return a.device == b.device; };
  devices.erase(std::unique(devices.begin(), devices.end(), same_device), devices.end());
  const auto write = [&](const std::vector<PortRow>& rows, std::string names) {
    TableWriter().write(page, make_table(columns_of_inventory(), rows), {std::move(names)});
  };
  write(devices, "device,driver,firmware,board,pci_address,numa_node,pcie");
  page.end_line();
  write(ports, "device,port,function,link_layer,state,gbps,lid,netdev");
  if (!verbose) return;
  page.end_line();
  write(devices, "device,model,guid,pci_id,parent_pci_address,description");
  page.end_line();
  write(ports, "device,port,physical_state,width,speed,sm_lid,port_guid");
}

void write_inventory_json(JsonWriter& json, const HostSnapshot& host) {
  const auto placement = placement_columns();
  json.key("devices").objects(host.devices, [&](const HostDevice& device) {
    write_device_identity(json, device);
    for (const auto& column : placement) json.member(column.spec.name, column.value({&device}));
  });
  json.key("ports").objects(all_ports(host), [&](const HostPort* port) {
    write_port_link(json, *port);
    json.member("lid", port->lid);
    json.member("sm_lid", port->sm_lid);
    json.member("port_guid", guid_text(port->guid));
  });
}

void write_inventory_metrics(MetricWriter& metrics, const HostSnapshot& host) {
  metrics.family("rdma_list_device_info", MetricType::gauge,
                 "1 for each device; the labels say what and where it is.");
  for (const HostDevice& device : host.devices) {
    metrics.sample({{"device", device.name},
                    {"driver", device.driver},
                    {"firmware", device.firmware},
                    {"board", device.board},
                    {"pci_address", device.pci_address},
                    {"function", function_of(device)},
                    {"numa_node", device.numa_node}},
                   1);
  }
  const auto pcie_gauges = [&](std::string_view stem, std::string_view whose, PcieLink HostDevice::*link) {
    metrics.family(fmt::format("rdma_list_{}_lanes", stem), MetricType::gauge,
                   fmt::format("PCIe lanes {}.", whose));
    for (const HostDevice& device : host.devices)
      metrics.sample({{"device", device.name}}, (device.*link).width);
    metrics.family(fmt::format("rdma_list_{}_transfers_per_second", stem), MetricType::gauge,
                   fmt::format("The PCIe lane speed {}.", whose));
    for (const HostDevice& device : host.devices) {
      if (const auto speed = (device.*link).gigatransfers)
        metrics.sample({{"device", device.name}}, *speed * 1e9);
    }
  };
  pcie_gauges("pcie", "in use", &HostDevice::pcie);
  pcie_gauges("pcie_max", "that the adapter can use", &HostDevice::pcie_capability);
  metrics.family("rdma_list_port_info", MetricType::gauge, "1 for each port; the labels give its addresses.");
  for (const HostPort* port : all_ports(host)) {
    metrics.sample({{"device", port->device},
                    {"port", port->number},
                    {"link_layer", port->link_layer},
                    {"lid", port->lid},
                    {"port_guid", guid_text(port->guid)},
                    {"netdev", port->netdev}},
                   1);
  }
}

}  // namespace

std::vector<ColumnSpec> inventory_columns() {
  return column_specs(columns_of_inventory());
}

Report inventory_report(const HostSnapshot& host, bool verbose) {
  Report report = host_report(host);
  report.table = [&host] { return make_table(columns_of_inventory(), port_rows(host)); };
  report.prose = [&host, verbose](Page& page) { write_inventory_prose(page, host, verbose); };
  report.json = [&host](JsonWriter& json) { write_inventory_json(json, host); };
  report.metrics = [&host](MetricWriter& metrics) { write_inventory_metrics(metrics, host); };
  return report;
}

}  // namespace rdmakit
