#include "source/host/ethernet.hpp"

#include <linux/ethtool.h>

#include <algorithm>
#include <cerrno>
#include <unordered_set>

#include "base/text.hpp"
#include "source/host/device_list.hpp"
#include "source/host/ethtool_text.hpp"
#include "source/host/interfaces.hpp"
#include "source/host/module_pages.hpp"
#include "source/host/sysfs_text.hpp"
#include "source/netlink/ethtool.hpp"

namespace rdmakit {
namespace {

std::optional<unsigned> read_mtu(const Directory& netdev) {
  return parse_integer<unsigned>(netdev.value("mtu").value_or(""));
}

/// A port's first GID is made of its netdev's MAC address: by EUI-64 on RoCE, and as it is on iWARP.
bool first_gid_is_anothers(const Directory& port, const Directory& netdev) {
  constexpr uint64_t local_bit = uint64_t{2} << 56;
  std::string digits = netdev.value("address").value_or("");
  std::erase(digits, ':');
  const auto mac = parse_integer(digits, 16);
  const auto gid = port.value("gids/0");
  if (!mac || !gid) return false;
  const uint64_t eui = (*mac >> 24 << 40 | uint64_t{0xfffe} << 24 | (*mac & 0xffffff)) ^ local_bit;
  return parse_colon_guid(*gid) != eui && parse_colon_guid(gid->substr(0, gid->size() / 2)) != *mac << 16;
}

std::optional<std::string_view> fec_name(uint64_t link_mode) {
  switch (link_mode) {
    case ETHTOOL_LINK_MODE_FEC_NONE_BIT:
      return "off";
    case ETHTOOL_LINK_MODE_FEC_RS_BIT:
      return "RS";
    case ETHTOOL_LINK_MODE_FEC_BASER_BIT:
      return "BaseR";
    case ETHTOOL_LINK_MODE_FEC_LLRS_BIT:
      return "LLRS";
    default:
      return std::nullopt;
  }
}

/// mlx5 lists the physical port's counters for a function that may not read them too, and leaves them at 0.
bool sees_no_physical_port(const Statistics& statistics) {
  const auto value_of = [&](std::string_view name) {
    const auto found = std::ranges::find(statistics, name, &Statistics::value_type::first);
    return found != statistics.end() ? std::optional(found->second) : std::nullopt;
  };
  return value_of("rx_packets_phy") == 0U && value_of("tx_packets_phy") == 0U && value_of("rx_packets") > 0U;
}

class EthernetReader {
 public:
  EthernetReader(const Sysroot& sysroot, const EthernetPlan& plan, const HostPort& port, Problems& problems,
                 Watch& watch)
      : sysroot_(sysroot), plan_(plan), port_(port), problems_(problems), watch_(watch) {}

  void read(const std::string& name, Ethernet& ethernet) {
    const Directory netdev = open_netdev(sysroot_, name, &watch_);
    if (!netdev) return;
    const std::vector<std::string> physical = physical_netdevs(sysroot_, name, &watch_);
    // The GID table gives names from every namespace, and most namespaces have an eth0 of their own.
    const Directory own = sysroot_.open(device_path(port_.device) + "/device/net", &watch_);
    const auto is_own = [&](const std::string& each) { return own.has(each); };
    if (std::none_of(physical.begin(), physical.end(), is_own) &&
        first_gid_is_anothers(sysroot_.open(port_path(port_), &watch_), netdev))
      return;
    ethernet.mtu = read_mtu(netdev);
    for (const std::string& each : physical) ethernet.links.push_back({each});
    for (EthernetLink& link : ethernet.links) read_link(link);
  }

 private:
  void read_link(EthernetLink& link) {
    const Directory netdev = open_netdev(sysroot_, link.netdev, &watch_);
    link.mtu = read_mtu(netdev);
    Statistics all = fetch(netdev, "ethtool_stats", link.netdev, ask_driver_statistics);
    link.pfc = pfc_from_names(all);
    const bool is_blind = sees_no_physical_port(all);
    std::erase_if(all, [&](const auto& each) { return each.first.empty() || !plan_.wanted(each.first); });
    std::unordered_set<std::string_view> seen;  // Some drivers list a name twice.
    for (const auto& each : all) {
      if (seen.insert(each.first).second) link.statistics.push_back(each);
    }
    if (!plan_.settings) {
      if (!is_blind) link.totals = normalise(link.statistics);
      return;
    }

    Statistics with_standard = link.statistics;
    for (const auto& [name, value] : fetch(netdev, "ethtool_netlink", link.netdev, ask_link_settings)) {
      if (name == link_setting::pfc) link.pfc = static_cast<uint8_t>(value);
      if (name == link_setting::sends_pause) link.sends_link_pause = value != 0;
      if (name == link_setting::obeys_pause) link.obeys_link_pause = value != 0;
      if (name == link_setting::fec) link.fec = fec_name(value);
      if (name == link_setting::has_dscp_map) link.dscp_priorities.emplace();
      if (link.dscp_priorities && name.starts_with(link_setting::dscp_prefix)) {
        const auto dscp = parse_integer<unsigned>(name.substr(link_setting::dscp_prefix.size()));
        if (dscp) (*link.dscp_priorities)[*dscp] = static_cast<unsigned>(value);
      }
      if (plan_.wanted(name)) with_standard.emplace_back(name, value);
    }
    const std::string downs = "carrier_down_count";
    if (const auto count = plan_.wanted(downs) ? parse_counter_text(netdev.read(downs).text) : std::nullopt)
      with_standard.emplace_back(downs, *count);
    if (!is_blind) link.totals = normalise(with_standard);
    if (plan_.modules && port_.active())
      link.module =
          decode_module([&](std::optional<uint8_t> page) { return module_page(netdev, link.netdev, page); });
  }

  std::string module_page(const Directory& netdev, const std::string& name, std::optional<uint8_t> page) {
    const std::string file = page ? fmt::format("module_page_{:02x}", *page) : "module_lower";
    if (!sysroot_.live()) return netdev.read(file).text;
    std::string bytes =
        watch_.blocking(netdev.path_of(file), [name, page] { return ask_module_page(name, page); });
    if (Recording* recording = sysroot_.recording(); recording && !bytes.empty())
      recording->add_file(netdev.path_of(file), bytes);
    return bytes;
  }

  Statistics fetch(const Directory& netdev, const std::string& file, const std::string& name,
                   EthtoolAnswer (*ask)(const std::string&)) {
    if (!sysroot_.live()) return replay(netdev, file, name);
    EthtoolAnswer answer = watch_.blocking(netdev.path_of(file), [ask, name] { return ask(name); });
    // Several drivers fail these requests while there is no link, and then nothing is amiss.
    if (port_.state() == PortState::down) answer.error = 0;
    if (answer.error != 0) complain_of(file, name, answer.error);
    if (Recording* recording = sysroot_.recording();
        recording && (answer.error != 0 || !answer.values.empty()))
      recording->add_file(netdev.path_of(file),
                          answer.values.empty() ? failure_text(answer.error) : ethtool_text(answer.values));
    return std::move(answer.values);
  }

  Statistics replay(const Directory& netdev, const std::string& file, const std::string& name) {
    FileText saved = netdev.read_all(file, ethtool_text_limit);
    if (!saved && !saved.missing()) complain_of(file, name, saved.error);
    EthtoolText text = parse_ethtool_text({sysroot_.locate(netdev.path_of(file)), std::move(saved.text)});
    if (text.fault) problems_.push_back(host_problem(port_.device, port_.number, *text.fault));
    return std::move(text.statistics);
  }

  void complain_of(const std::string& file, const std::string& name, int error) {
    const std::string cause = error == EFBIG
                                  ? fmt::format("it is beyond the limit of {} MiB or {} counters",
                                                ethtool_text_limit / mebibyte, with_commas(most_statistics))
                                  : errno_text(error);
    problems_.push_back(
        host_problem(port_.device, port_.number, fmt::format("cannot read {} of {}: {}", file, name, cause)));
  }

  const Sysroot& sysroot_;
  const EthernetPlan& plan_;
  const HostPort& port_;
  Problems& problems_;
  Watch& watch_;
};

}  // namespace

void read_port_ethernet(const Sysroot& sysroot, const EthernetPlan& plan, HostPort& port, Problems& problems,
                        Watch& watch) {
  if (!port.is_ethernet()) return;
  Ethernet& ethernet = port.ethernet.emplace();
  if (port.netdev && port.role == PortRole::data && plan.wanted)
    EthernetReader(sysroot, plan, port, problems, watch)
        .read(top_netdev(sysroot, port.device, *port.netdev, &watch), ethernet);
}

}  // namespace rdmakit
