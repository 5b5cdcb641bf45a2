#include "source/owners/netdevs.hpp"

#include <algorithm>

#include "source/host/device_list.hpp"
#include "source/host/interfaces.hpp"
#include "source/host/sysfs_text.hpp"
#include "source/netlink/rdma_netlink.hpp"

namespace rdmakit {
namespace {

constexpr const char* netdev_class_path = "sys/class/net";

/// An IPoIB address is 20 bytes that end in the port's GUID.
std::optional<uint64_t> ipoib_guid(const Directory& netdev) {
  const std::string address = netdev.value("address").value_or("");
  return std::count(address.begin(), address.end(), ':') == 19 ? parse_colon_guid(address) : std::nullopt;
}

void add_netdev(NetdevsByDevice& found, const std::string& device, const std::string& netdev) {
  std::vector<std::string>& names = found[device];
  if (std::find(names.begin(), names.end(), netdev) == names.end()) names.push_back(netdev);
}

}  // namespace

NetdevMatcher::NetdevMatcher(const Sysroot& host, const std::vector<HostDevice>& devices) {
  std::multimap<std::string, const HostPort*> by_netdev;
  std::set<std::string> software;
  for (const HostDevice& device : devices) {
    if (device.driver == "rxe" || device.driver == "siw") software.insert(device.name);
    for (const HostPort& port : device.ports) {
      if (port.guid) by_port_guid_[*port.guid] = device.name;
      if (port.netdev) by_netdev.emplace(*port.netdev, &port);
    }
  }
  note_host_netdevs(host, by_netdev);
  if (!host.live() || software.empty()) return;
  try {
    for (const NetlinkDevice& device : RdmaNetlink().devices()) {
      if (software.contains(device.name)) software_devices_[device.name] = device.index;
    }
  } catch (const NetlinkError&) {
    // Listing their objects fails in the same way, and says so.
  }
}

void NetdevMatcher::note_host_netdevs(const Sysroot& host,
                                      const std::multimap<std::string, const HostPort*>& ports) {
  const Directory netdevs = host.open(netdev_class_path);
  for (const std::string& name : netdevs.list()) {
    for (const std::string& lower : netdev_stack(host, name)) {
      for (auto [entry, end] = ports.equal_range(lower); entry != end; ++entry) {
        add_netdev(hosts_own_, entry->second->device, name);
        if (const auto index = netdevs.value(name + "/ifindex"))
          by_host_index_.emplace(*index, entry->second);
      }
    }
  }
}

NetdevsByDevice NetdevMatcher::match(const Sysroot& view, const std::vector<HostDevice>& own) {
  NetdevsByDevice found;
  const Directory netdevs = view.open(netdev_class_path);
  bool has_any = false;
  for (const std::string& name : netdevs.list()) {
    if (name == "lo") continue;
    has_any = true;
    for (const std::string& device : devices_under(view, netdevs.open(name), name, own)) {
      // In exclusive mode a netdev is no way to a device that lives elsewhere.
      if (view.open(device_path(device))) add_netdev(found, device, name);
    }
  }
  if (has_any && view.live()) match_software_devices(found);
  return found;
}

std::set<std::string> NetdevMatcher::devices_under(const Sysroot& view, const Directory& netdev,
                                                   const std::string& name,
                                                   const std::vector<HostDevice>& own) {
  if (const auto guid = ipoib_guid(netdev)) {
    if (const auto known = by_port_guid_.find(*guid); known != by_port_guid_.end()) return {known->second};
    for (const HostDevice& device : own) {
      const auto same = [&](const HostPort& port) { return port.guid == guid; };
      if (std::any_of(device.ports.begin(), device.ports.end(), same)) return {device.name};
    }
  }
  // SR-IOV: the netdev and the device are two faces of one PCI function.
  const std::vector<std::string> siblings = netdev.open("device/infiniband").list();
  std::set<std::string> devices(siblings.begin(), siblings.end());
  if (!devices.empty()) return devices;
  // macvlan, ipvlan or VLAN: its parent is in the host. Indexes repeat from one namespace to the next, so the
  // port's GID table must agree.
  for (auto [entry, end] = by_host_index_.equal_range(netdev.value("iflink").value_or("")); entry != end;
       ++entry) {
    if (is_in_gid_table(view, *entry->second, name)) devices.insert(entry->second->device);
  }
  return devices;
}

bool NetdevMatcher::is_in_gid_table(const Sysroot& view, const HostPort& port, const std::string& netdev) {
  std::set<std::string>& names = gid_netdevs_[&port];
  if (names.empty()) {
    const Directory table = view.open(port_path(port) + "/gid_attrs/ndevs");
    for (const std::string& slot : table.list()) {
      if (const auto name = table.value(slot)) names.insert(*name);
    }
  }
  return names.contains(netdev);
}

/// Netlink names a device's netdev only to a socket in that netdev's namespace.
void NetdevMatcher::match_software_devices(NetdevsByDevice& found) const {
  for (const auto& [device, index] : software_devices_) {
    try {
      for (const std::string& name : RdmaNetlink().port_netdevs(index)) add_netdev(found, device, name);
    } catch (const NetlinkError&) {
      // The device cannot be seen from here.
    }
  }
}

}  // namespace rdmakit
