#include "source/host/attributes.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/host/drivers.hpp"
#include "source/host/interfaces.hpp"
#include "source/host/pci.hpp"
#include "source/host/sysfs_text.hpp"

namespace rdmakit {
namespace {

/// Reads the files of one device or port, and makes a problem of each that fails or makes no sense.
class AttributeReader {
 public:
  enum class Need { optional, required };

  AttributeReader(const Directory& directory, const HostPort& port, Problems& problems)
      : directory_(directory), device_(port.device), port_(port.number), problems_(problems) {}
  AttributeReader(const Directory& directory, const HostDevice& device, Problems& problems)
      : directory_(directory), device_(device.name), problems_(problems) {}

  std::optional<std::string> text(const std::string& name, Need need = Need::optional) {
    const FileText file = directory_.read(name);
    const std::string_view text = trim(file.text);
    if (!text.empty()) return std::string(text);
    if (need == Need::required || (!file && !file.missing())) {
      complain(fmt::format("cannot read {}: {}", name, file ? "it is empty" : errno_text(file.error)));
    }
    return std::nullopt;
  }

  template <class Parser>
  auto parsed(const std::string& name, const Parser& parse, Need need = Need::optional) {
    const auto contents = text(name, need);
    const auto value = contents ? parse(*contents) : std::nullopt;
    if (contents && !value) complain(fmt::format("cannot understand {}: {}", name, excerpt(*contents)));
    return value;
  }

 private:
  void complain(std::string_view what) { problems_.push_back(host_problem(device_, port_, what)); }

  const Directory& directory_;
  const std::string& device_;
  std::optional<unsigned> port_;
  Problems& problems_;
};

/// Below `limit`, decimal or hexadecimal.
std::optional<unsigned> number_in(const std::optional<std::string>& text, unsigned least, unsigned limit) {
  const auto number = parse_unsigned(text.value_or(""));
  if (!number || *number < least || *number >= limit) return std::nullopt;
  return static_cast<unsigned>(*number);
}

/// Before a subnet manager has assigned one, a port shows 0 or the permissive LID.
std::optional<unsigned> assigned_lid(const std::optional<std::string>& text) {
  const auto lid = number_in(text, 1, ~0U);
  return lid == 0xffffU ? std::nullopt : lid;
}

/// Kernels before 4.20 give an IPoIB interface's port in dev_id and leave dev_port 0.
unsigned port_of_netdev(const Directory& netdev) {
  constexpr unsigned limit = 1U << 16;
  if (const auto index = number_in(netdev.value("dev_port"), 1, limit)) return *index + 1;
  return number_in(netdev.value("dev_id"), 0, limit).value_or(0) + 1;
}

}  // namespace

void read_port_link(const Directory& directory, std::string_view driver, HostPort& port, Problems& problems) {
  AttributeReader reader(directory, port, problems);
  port.state_code = reader.parsed("state", parse_state_code, AttributeReader::Need::required);
  // Several drivers fail this read while there is no link, and then nothing is amiss.
  const bool may_fail = port.state() == PortState::down || may_have_no_rate(driver);
  port.reported_rate =
      may_fail ? parse_port_rate(directory.read("rate").text) : reader.parsed("rate", parse_port_rate);
}

void read_port_medium(const Directory& directory, HostPort& port, Problems& problems) {
  AttributeReader reader(directory, port, problems);
  port.physical_state_code = reader.parsed("phys_state", parse_state_code);
  port.link_layer = reader.text("link_layer");
}

void read_port_addresses(const Directory& directory, HostPort& port, Problems& problems) {
  if (port.link_layer != "InfiniBand") return;
  AttributeReader reader(directory, port, problems);
  port.lid = assigned_lid(reader.text("lid"));
  port.sm_lid = assigned_lid(reader.text("sm_lid"));
  port.guid = parse_colon_guid(directory.read("gids/0").text);
}

void read_port_netdev(const Directory& directory, const Directory& device, unsigned port_count,
                      HostPort& port) {
  if (port.link_layer != "InfiniBand") {
    // The GID table knows best: it names the bond or the uplink, where the PCI function has several.
    port.netdev = directory.value("gid_attrs/ndevs/0");
    if (!port.netdev) port.netdev = device.value("parent");
    if (port.netdev) return;
  }
  // In natural order, an interface comes before its children: ib0, ib0.8001.
  const Directory netdevs = device.open("device/net");
  for (const std::string& name : netdevs.list()) {
    const Directory netdev = netdevs.open(name);
    if (port_count != 1 && port_of_netdev(netdev) != port.number) continue;
    port.netdev = name;
    // Representors all claim the first port, which is the uplink's.
    if (port.is_infiniband() || !is_representor(netdev)) return;
  }
}

void read_device_identity(const Directory& directory, HostDevice& device, Problems& problems) {
  AttributeReader reader(directory, device, problems);
  device.firmware = reader.text("fw_ver");
  device.board = reader.text("board_id");
  device.model = reader.text("hca_type");
  device.guid = parse_colon_guid(reader.text("node_guid").value_or(""));
}

void read_device_placement(const Directory& devices, HostDevice& device) {
  const Directory directory = devices.open(device.name);
  device.description = directory.value("node_desc");
  if (device.driver == "rxe" || device.driver == "siw") return;

  const Directory pci = directory.open("device");
  const std::string bus_link = directory.link_target("device").value_or("");
  device.pci_address = read_pci_address(devices, device.name);
  const std::string uevent = pci.read("uevent").text;
  device.pci_id = read_pci_id(pci, uevent);
  device.pci_subsystem = find_uevent_value(uevent, "PCI_SUBSYS_ID");
  device.numa_node = number_in(pci.value("numa_node"), 0, ~0U);

  if (pci.has("physfn")) {
    device.function = PciFunction::virtual_function;
    device.parent_pci_address = find_pci_address(pci.link_target("physfn").value_or(""));
  } else if (base_name(bus_link).find(".sf.") != std::string_view::npos) {
    device.function = PciFunction::subfunction;
  } else if (is_virtual_function_id(device.pci_id.value_or(""))) {
    device.function = PciFunction::virtual_function;
    device.in_guest = true;
  } else if (pci) {
    if (device.pci_address) device.function = PciFunction::physical;
    device.pcie = read_pcie_link(pci, "current");
    device.pcie_capability = read_pcie_link(pci, "max");
  }
}

}  // namespace rdmakit
