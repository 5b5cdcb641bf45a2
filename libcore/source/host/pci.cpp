#include "source/host/pci.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "source/host/device_list.hpp"
#include "source/host/sysfs_text.hpp"

namespace rdmakit {
namespace {

/// Any other driver, such as vfio-pci, has taken the function for a use without an RDMA device.
bool is_meant_for_rdma(const std::optional<std::string>& driver) {
  constexpr std::array<std::string_view, 6> drivers{"mlx5_core", "mlx4_core", "ib_mthca",
                                                    "ib_qib",    "hfi1",      "efa"};
  return !driver || std::find(drivers.begin(), drivers.end(), *driver) != drivers.end();
}

std::optional<std::string> first_rdma_device(const Directory& function) {
  const Directory devices = function.open("infiniband");
  for (const std::string& name : devices.list()) {
    if (devices.has(name)) return name;
  }
  return std::nullopt;
}

/// Bonded functions share one RDMA device, which the first of them has.
bool is_bonded_function(const Directory& function, const std::string& address) {
  const Directory netdevs = function.open("net");
  const auto names = netdevs.list();
  const bool is_member = std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return netdevs.has(name + "/bonding_slave") || netdevs.has(name + "/master");
  });
  const auto mates = functions_in_slot(function, address);
  return std::any_of(mates.begin(), mates.end(), [&](const Directory& mate) {
    const auto device = first_rdma_device(mate);
    return device && (is_member || device->find("bond") != std::string::npos);
  });
}

}  // namespace

std::optional<std::string> read_pci_address(const Directory& devices, const std::string& device) {
  if (auto address = find_pci_address(devices.link_target(device + "/device").value_or(""))) return address;
  if (auto address = find_pci_address(devices.link_target(device).value_or(""))) return address;
  return find_uevent_value(devices.read(device + "/device/uevent").text, "PCI_SLOT_NAME");
}

std::optional<std::string> read_pci_id(const Directory& function) {
  return read_pci_id(function, function.read("uevent").text);
}

std::optional<std::string> read_pci_id(const Directory& function, std::string_view uevent) {
  if (const auto id = find_uevent_value(uevent, "PCI_ID")) return to_lower(*id);
  const auto vendor = parse_hex(function.value("vendor").value_or(""));
  const auto device = vendor ? parse_hex(function.value("device").value_or("")) : std::nullopt;
  if (!vendor || !device) return std::nullopt;
  return fmt::format("{:04x}:{:04x}", *vendor, *device);
}

PcieLink read_pcie_link(const Directory& function, const std::string& which) {
  constexpr unsigned unknown_width = 63;  // All ones, from a function that has no link of its own.
  const auto width = parse_integer<unsigned>(function.value(which + "_link_width").value_or(""));
  return {parse_pcie_speed(function.read(which + "_link_speed").text),
          width > 0U && width < unknown_width ? width : std::nullopt};
}

std::vector<std::string> bridges_in_path(std::string_view path, const std::string& address) {
  const auto parts = split(path, '/');
  std::vector<std::string> bridges;
  auto part = std::find(parts.rbegin(), parts.rend(), address);
  if (part == parts.rend()) return bridges;
  while (++part != parts.rend() && find_pci_address(*part)) bridges.emplace_back(*part);
  return bridges;
}

std::optional<PcieErrors> read_pcie_errors(const Directory& function) {
  // Each file ends with a line such as TOTAL_ERR_COR 12.
  const auto total = [&](const std::string& file) {
    const std::string text = function.value(file).value_or("");
    return text.find("TOTAL_ERR_") != std::string::npos ? parse_integer(text.substr(text.rfind(' ') + 1))
                                                        : std::nullopt;
  };
  const auto corrected = total("aer_dev_correctable");
  const auto non_fatal = total("aer_dev_nonfatal");
  const auto fatal = total("aer_dev_fatal");
  if (!corrected && !non_fatal && !fatal) return std::nullopt;
  return PcieErrors{corrected.value_or(0), non_fatal.value_or(0), fatal.value_or(0)};
}

std::vector<PcieHop> read_pcie_path(const Directory& devices, const HostDevice& device) {
  // A VF has no link of its own, and the bridges above a guest's are invented.
  if (device.function.value_or(PciFunction::physical) != PciFunction::physical) return {};
  std::vector<PcieHop> path{{device.pci_address, std::nullopt, device.pcie, device.pcie_capability}};
  if (!device.pci_address) return path;
  auto bridges = bridges_in_path(devices.link_target(device.name).value_or(""), *device.pci_address);
  if (bridges.empty())
    bridges = bridges_in_path(devices.link_target(device.name + "/device").value_or(""), *device.pci_address);

  // Ports that face down and up alternate. The two of one switch are no link.
  Directory bridge = devices.open(device.name + "/device");
  for (size_t level = 0; level < bridges.size(); ++level) {
    bridge = bridge.open("..");
    if (level % 2 == 0) {
      path.back().bridge = bridges[level];
      path.back().bridge_max = read_pcie_link(bridge, "max");
    } else {
      path.push_back(
          {bridges[level], std::nullopt, read_pcie_link(bridge, "current"), read_pcie_link(bridge, "max")});
    }
  }
  // A switch's uplink cannot be judged by one end: switches often have more lanes than their slot.
  path.erase(
      std::remove_if(path.begin() + 1, path.end(), [](const PcieHop& hop) { return !hop.bridge_max.gbps(); }),
      path.end());
  return path;
}

std::vector<Directory> functions_in_slot(const Directory& function, const std::string& address) {
  const std::string slot = address.substr(0, address.rfind('.') + 1);
  const Directory bus = function.open("..");
  std::vector<Directory> functions;
  for (const std::string& name : bus.list()) {
    if (name.starts_with(slot) && !bus.has(name + "/physfn")) functions.push_back(bus.open(name));
  }
  return functions;
}

PciBus::PciBus(const Sysroot& sysroot) : directory(sysroot.open("sys/bus/pci/devices")) {
  for (const std::string& address : directory.list())
    classes.emplace_back(address, directory.value(address + "/class").value_or(""));
}

std::vector<BareAdapter> find_bare_adapters(const Sysroot& sysroot, const PciBus& bus) {
  std::vector<BareAdapter> adapters;
  for (const auto& [address, pci_class] : bus.classes) {
    if (!pci_class.empty() && !pci_class.starts_with("0x02") && !pci_class.starts_with("0x0c06")) continue;
    const Directory function = bus.directory.open(address);
    const auto kind = rdma_adapter_kind(pci_class, read_pci_id(function).value_or(""));
    if (!kind || first_rdma_device(function) || function.has("physfn")) continue;
    std::optional<std::string> driver;
    if (const auto link = function.link_target("driver")) driver = base_name(*link);
    if (!is_meant_for_rdma(driver) || (driver && is_bonded_function(function, address))) continue;
    adapters.push_back({address, *kind, driver, driver && devices_are_exclusive(sysroot)});
  }
  return adapters;
}

}  // namespace rdmakit
