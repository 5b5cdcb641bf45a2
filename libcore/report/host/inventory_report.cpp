#include "report/host/inventory_report.hpp"

#include <algorithm>

#include "format/table_writer.hpp"
#include "report/host/port_fields.hpp"

namespace rdmakit {
namespace {

Value function_of(const HostDevice& device) {
  return device.function ? Value(to_string(*device.function)) : Value();
}

FieldTable<HostDevice> inventory_device_fields() {
  using Row = const HostDevice&;
  constexpr In everywhere = In::columns | In::json | In::labels;
  const FieldTable<HostDevice> placement{
      {{"pci_address", Cell::text, everywhere, "Where it is on the PCI bus", "PCI"},
       [](Row device) { return device.pci_address; }},
      {{"pci_id", Cell::text, In::csv | In::json, "Its PCI vendor and device"},
       [](Row device) { return device.pci_id; }},
      {{"function", Cell::text, everywhere, "PF, VF, or SF for a subfunction", "FN"}, function_of},
      {{"parent_pci_address", Cell::text, In::csv | In::json, "A VF's physical function", "PARENT"},
       [](Row device) { return device.parent_pci_address; }},
      {{"numa_node", Cell::number, everywhere, "The NUMA node that it is attached to", "NUMA"},
       [](Row device) { return device.numa_node; }},
      {{"pcie_gts", Cell::number, In::csv | In::json, "The PCIe link's speed in GT/s"},
       [](Row device) { return device.pcie.gigatransfers; }},
      {{"pcie_width", Cell::number, In::csv | In::json, "The PCIe link's lanes"},
       [](Row device) { return device.pcie.width; }},
      {{"pcie_max_gts", Cell::number, In::csv | In::json, "The highest PCIe speed that the adapter can do"},
       [](Row device) { return device.pcie_capability.gigatransfers; }},
      {{"pcie_max_width", Cell::number, In::csv | In::json, "The most PCIe lanes that the adapter can use"},
       [](Row device) { return device.pcie_capability.width; }},
      {{"description", Cell::elastic, In::csv | In::json, "The name that the fabric sees"},
       [](Row device) { return device.description; }},
      {{"pcie", Cell::text, In::table, "The PCIe link's generation and lanes"},
       [](Row device) { return to_string(device.pcie); },
       [](Row device) { return device.pcie_downgraded() ? Tone::warning : Tone::plain; }},
  };
  return device_identity_fields() + placement;
}

FieldTable<HostPort> inventory_port_fields() {
  using Row = const HostPort&;
  const FieldTable<HostPort> addresses{
      {{"lid", Cell::number, In::columns | In::json | In::labels, "The port's base LID"},
       [](Row port) { return port.lid; }},
      {{"sm_lid", Cell::number, In::csv | In::json, "The subnet manager's LID"},
       [](Row port) { return port.sm_lid; }},
      {{"port_guid", Cell::text, In::csv | In::json | In::labels, "The port's own GUID"},
       [](Row port) { return guid_text(port.guid); }},
  };
  return port_link_fields() + addresses;
}

/// The port's number follows the device's name. Then come the device's other fields, and the port's.
FieldTable<PortRow> columns_of_inventory() {
  const auto of_port = port_row_fields({}, inventory_port_fields());
  auto columns = port_row_fields(inventory_device_fields(), {});
  columns.insert(columns.begin() + 1, pick_fields(of_port, {"port"}).front());
  return columns + pick_fields(of_port, {"link_layer", "state", "physical_state", "gbps", "width", "speed",
                                         "lid", "sm_lid", "port_guid", "netdev", "role"});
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
  write(ports, "device,port,function,role,link_layer,state,gbps,lid,netdev");
  if (!verbose) return;
  page.end_line();
  write(devices, "device,model,guid,pci_id,parent_pci_address,description");
  page.end_line();
  write(ports, "device,port,physical_state,width,speed,sm_lid,port_guid");
}

void write_inventory_metrics(MetricWriter& metrics, const HostSnapshot& host) {
  metrics.family("rdma_list_device_info", MetricType::gauge,
                 "1 for each device; the labels say what and where it is.");
  const auto of_device = pick_fields(inventory_device_fields(), {"device", "driver", "firmware", "board",
                                                                 "pci_address", "function", "numa_node"});
  for (const HostDevice& device : host.devices) metrics.sample(labels_of(of_device, device), 1);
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
  const auto of_port =
      pick_fields(inventory_port_fields(), {"device", "port", "link_layer", "lid", "port_guid", "netdev"});
  for (const HostPort* port : all_ports(host)) metrics.sample(labels_of(of_port, *port), 1);
}

}  // namespace

std::vector<ColumnSpec> inventory_columns() {
  return column_specs(columns_of_inventory());
}

Report inventory_report(const HostSnapshot& host, bool verbose) {
  Report report = host_report(host);
  report.table = [&host] { return make_table(columns_of_inventory(), port_rows(host)); };
  report.prose = [&host, verbose](Page& page) { write_inventory_prose(page, host, verbose); };
  report.json = [&host](JsonWriter& json) {
    write_devices_and_ports(json, host, inventory_device_fields(), inventory_port_fields());
  };
  report.metrics = [&host](MetricWriter& metrics) { write_inventory_metrics(metrics, host); };
  return report;
}

}  // namespace rdmakit
