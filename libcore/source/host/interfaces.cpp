#include "source/host/interfaces.hpp"

#include <net/if.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/host/drivers.hpp"
#include "source/host/device_list.hpp"

namespace rdmakit {
namespace {

std::optional<unsigned> read_number(const Directory& directory, const std::string& name) {
  return parse_integer<unsigned>(directory.value(name).value_or(""));
}

std::optional<bool> is_running(const Directory& netdev) {
  const auto state = netdev.value("operstate");
  return state && state != "unknown" ? std::optional(state == "up") : std::nullopt;
}

/// A backup has its link too. Without link monitoring, mii_status stays up whatever happens.
BondMember read_bond_member(const Directory& netdev, std::string name) {
  BondMember member{std::move(name), is_running(netdev),
                    read_number(netdev, "bonding_slave/ad_aggregator_id")};
  if (const auto status = netdev.value("bonding_slave/mii_status"))
    member.has_link = status == "up" && member.has_link.value_or(true);
  return member;
}

std::optional<Bond> read_bond(const Sysroot& sysroot, const std::string& name, Watch* watch) {
  const Directory bonding = open_netdev(sysroot, name, watch).open("bonding");
  const FileText members = bonding.read("slaves");
  if (!members) return std::nullopt;
  Bond bond{name, {}, read_number(bonding, "ad_aggregator"), read_number(bonding, "ad_num_ports")};
  for (const std::string_view word : split(members.text, ' ')) {
    const std::string member(word);
    bond.members.push_back(read_bond_member(open_netdev(sysroot, member, watch), member));
  }
  return bond;
}

std::vector<std::string> lower_netdevs(const Directory& netdev) {
  constexpr std::string_view mark = "lower_";
  std::vector<std::string> names;
  for (const std::string& entry : netdev.list()) {
    // Looking at the link puts it into a capture.
    if (entry.starts_with(mark) && netdev.has(entry)) names.push_back(entry.substr(mark.size()));
  }
  return names;
}

}  // namespace

Directory open_netdev(const Sysroot& sysroot, const std::string& name, Watch* watch) {
  return sysroot.open("sys/class/net/" + name, watch);
}

std::string top_netdev(const Sysroot& sysroot, const std::string& device, const std::string& name,
                       Watch* watch) {
  if (device.find("bond") == std::string::npos) return name;
  const Directory netdev = open_netdev(sysroot, name, watch);
  const auto master = netdev.has("bonding_slave") ? netdev.link_target("master") : std::nullopt;
  return master ? std::string(base_name(*master)) : name;
}

std::set<std::string> netdev_stack(const Sysroot& sysroot, const std::string& top, Watch* watch) {
  std::set<std::string> stack{top};
  for (std::vector<std::string> pending{top}; !pending.empty();) {
    const Directory netdev = open_netdev(sysroot, pending.back(), watch);
    pending.pop_back();
    for (const std::string& lower : lower_netdevs(netdev)) {
      if (stack.insert(lower).second) pending.push_back(lower);
    }
  }
  return stack;
}

std::vector<std::string> physical_netdevs(const Sysroot& sysroot, const std::string& top, Watch* watch) {
  std::vector<std::string> names;
  for (const std::string& name : netdev_stack(sysroot, top, watch)) {
    if (lower_netdevs(open_netdev(sysroot, name, watch)).empty()) names.push_back(name);
  }
  std::sort(names.begin(), names.end(), natural_less);
  return names;
}

/// pf0vf3, pf0sf1, or with a controller's number c1pf0. An uplink is p0.
bool is_representor(const Directory& netdev) {
  const std::string name = netdev.value("phys_port_name").value_or("");
  return glob_matches("pf[0-9]*", name) || glob_matches("c[0-9]*pf[0-9]*", name);
}

void correct_port_rate(const Sysroot& sysroot, std::string_view driver, HostPort& port, Watch* watch) {
  port.rate_trust =
      trust_in_rate(driver, port.reported_rate ? std::optional(port.reported_rate->gbps) : std::nullopt);
  if (driver == "efa" && port.rate_trust == RateTrust::unconfirmed) {
    const auto version = sysroot.open("sys/module/efa", watch).value("version");
    if (version && efa_always_reports_filler(*version)) port.rate_trust = RateTrust::made_up;
  }
  port.netdev_gbps.reset();
  if (!port.netdev || port.state() == PortState::down) return;
  const std::string netdev = top_netdev(sysroot, port.device, *port.netdev, watch);
  if (!takes_rate_from_netdev(driver)) {
    if (!port.is_ethernet() || !has_doubtful_ethernet_rate(driver)) return;
    // The name may be that of an interface in another namespace.
    const Directory own = sysroot.open(device_path(port.device) + "/device/net", watch);
    if (port.device.find("bond") == std::string::npos && !own.has(netdev)) return;
  }
  // An unknown speed is -1, which older kernels print without its sign.
  const auto megabits =
      parse_integer<int32_t>(open_netdev(sysroot, netdev, watch).value("speed").value_or(""));
  if (!megabits || *megabits <= 0) return;
  port.netdev_gbps = *megabits / 1000.0;
  port.rate_trust = RateTrust::exact;
}

void read_port_interface(const Sysroot& sysroot, HostPort& port, Watch* watch) {
  if (!port.netdev) return;
  const Directory netdev = open_netdev(sysroot, *port.netdev, watch);
  if (port.is_infiniband()) {
    const auto flags = parse_unsigned(netdev.value("flags").value_or(""));
    if (const auto running = is_running(netdev))
      port.ipoib = {(flags.value_or(IFF_UP) & IFF_UP) != 0, *running};
    return;
  }
  if (port.state() == PortState::down) {
    // An interface counts one loss when it is set up without a cable.
    const auto ups = read_number(netdev, "carrier_up_count");
    port.had_link = ups ? ups > 0U : read_number(netdev, "carrier_down_count") > 1U;
  }
  port.bond = read_bond(sysroot, *port.netdev, watch);
  if (port.bond) return;
  if (const auto master = netdev.link_target("master"))
    port.bond = read_bond(sysroot, std::string(base_name(*master)), watch);
}

}  // namespace rdmakit
