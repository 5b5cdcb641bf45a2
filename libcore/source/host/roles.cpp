#include "source/host/roles.hpp"

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "source/host/device_list.hpp"
#include "source/host/interfaces.hpp"
#include "source/host/pci.hpp"

namespace rdmakit {
namespace {

/// A port that manages NVLink is never faster.
constexpr double management_gbps = 100;

/// AWS offers no InfiniBand, so such a port beside EFA is NVLink's, whoever may read its mark.
bool has_efa(const Directory& devices) {
  return std::ranges::any_of(devices.list(), [&](const std::string& name) {
    return base_name(devices.link_target(name + "/device/driver").value_or("")) == "efa";
  });
}

/// Only some functions of the chip carry the mark, so the whole slot goes by any of them.
bool manages_nvlink(const Directory& devices, const std::string& device, bool any_chip) {
  constexpr std::string_view connectx_7 = "15b3:1021";
  constexpr size_t vpd_limit = 64 * 1024;
  constexpr size_t management_functions = 4;
  const Directory function = devices.open(device + "/device");
  if (function.has("physfn")) return false;
  if (const auto id = any_chip ? std::nullopt : read_pci_id(function); id && id != connectx_7) return false;
  const auto address = read_pci_address(devices, device);
  size_t refused = 0;
  for (const Directory& mate : address ? functions_in_slot(function, *address) : std::vector<Directory>()) {
    const FileText vpd = mate.read_all("vpd", vpd_limit);
    if (vpd.text.find("SMDL=SW_MNG") != std::string::npos) return true;
    if (vpd.error == EACCES && mate.value("class").value_or("").starts_with("0x0207")) ++refused;
  }
  // Only root may read the mark. The chip also shows by its functions: no InfiniBand adapter has so many.
  return refused >= management_functions || (refused > 0 && has_efa(devices));
}

std::optional<bool> offers_connections(const Directory& devices, const std::string& device, unsigned port) {
  constexpr uint64_t connection_manager = 0x10000;
  const auto mask =
      parse_unsigned(devices.value(fmt::format("{}/ports/{}/cap_mask", device, port)).value_or(""));
  return mask ? std::optional((*mask & connection_manager) != 0) : std::nullopt;
}

/// It has no connection manager. No port has one until ib_cm is loaded, so that alone proves nothing.
bool is_smi_port(const Directory& devices, const HostDevice& device, const HostPort& port) {
  if (offers_connections(devices, device.name, port.number).value_or(true)) return false;
  if (devices.has(device.name + "/device/physfn")) return false;
  const bool has_parent = devices.open(device.name + "/device/infiniband").list().size() > 1;
  if (has_parent && device.port_count > 1) return true;
  // Ethernet ports claim a connection manager in any case.
  const auto others = devices.list();
  return (has_parent || device.port_count > 1) &&
         std::any_of(others.begin(), others.end(), [&](const std::string& other) {
           return offers_connections(devices, other, 1).value_or(false) &&
                  devices.value(other + "/ports/1/link_layer") == "InfiniBand";
         });
}

/// A representor has no GIDs, so sysfs seldom names its netdev. The uplink is the first port.
bool is_representor_port(const Sysroot& sysroot, const HostPort& port, Watch* watch) {
  if (port.netdev) return is_representor(open_netdev(sysroot, *port.netdev, watch));
  if (port.number == 1) return false;
  const Directory netdevs = sysroot.open(device_path(port.device) + "/device/net", watch);
  const auto names = netdevs.list();
  return std::any_of(names.begin(), names.end(),
                     [&](const std::string& name) { return is_representor(netdevs.open(name)); });
}

}  // namespace

PortRole role_of(PortUse use) {
  return use == PortUse::data          ? PortRole::data
         : use == PortUse::representor ? PortRole::representor
                                       : PortRole::management;
}

bool is_nvlink_management(const Sysroot& sysroot, const std::string& device, double gbps) {
  return gbps <= management_gbps && manages_nvlink(sysroot.open(device_class_path), device, false);
}

PortUse read_port_use(const Sysroot& sysroot, const HostDevice& device, const HostPort& port, bool thorough,
                      Watch* watch) {
  if (device.driver != "mlx5") return PortUse::data;
  if (port.is_ethernet())
    return is_representor_port(sysroot, port, watch) ? PortUse::representor : PortUse::data;

  const bool may_be_smi = thorough || device.port_count > 1;
  const bool may_manage_nvlink = thorough || port.gbps() <= management_gbps;
  if (!may_be_smi && !may_manage_nvlink) return PortUse::data;
  const Directory devices = sysroot.open(device_class_path, watch);
  if (may_manage_nvlink && manages_nvlink(devices, device.name, thorough)) return PortUse::nvlink_management;
  return may_be_smi && is_smi_port(devices, device, port) ? PortUse::smi : PortUse::data;
}

}  // namespace rdmakit
