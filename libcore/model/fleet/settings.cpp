#include "model/fleet/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

using Source = const SettingSource&;
using Row = const Setting&;

bool any_difference(std::string_view /*value*/, std::string_view /*usual*/) {
  return true;
}

bool is_less(std::string_view value, std::string_view usual) {
  return natural_less(value, usual);
}

/// A limit that is made from the size of the memory differs a little, and is never reached.
bool locks_too_little(std::string_view value, std::string_view usual) {
  constexpr uint64_t ample_bytes = uint64_t{16} << 30;
  return is_less(value, usual) && parse_integer(value) < ample_bytes;
}

bool lacks_it(std::string_view value, std::string_view /*usual*/) {
  return value == "none";
}

Value nccl_variable(Source from, Row setting) {
  return from.nccl(setting.name);
}

constexpr Setting nccl_row(std::string_view name, bool (*harms)(std::string_view, std::string_view)) {
  return {name,  Sameness::equal,
          name,  nccl_variable,
          harms, "Set it alike on all hosts. It comes from the environment, ~/.nccl.conf or /etc/nccl.conf."};
}

/// What follows ".so." in the name of the library's file.
Value library_version(Source from, std::string_view name) {
  for (const char* folder : {"opt/amazon/efa/lib", "opt/amazon/efa/lib64", "usr/lib/x86_64-linux-gnu",
                             "usr/lib/aarch64-linux-gnu", "usr/lib64"}) {
    const std::string file = from.link(fmt::format("{}/{}.so.1", folder, name)).value_or("");
    if (const size_t at = file.rfind(".so."); at != std::string::npos) return file.substr(at + 4);
  }
  return {};
}

Value peer_memory_module(Source from, Row /*setting*/) {
  if (!from.file("sys/module/nvidia/version")) return {};
  for (const char* name : {"nvidia_peermem", "nv_peer_mem"}) {
    if (from.file(fmt::format("sys/module/{}/initstate", name))) return name;
  }
  return "none";
}

constexpr std::array host_table{
    Setting{"product", Sameness::hardware, "product",
            [](Source from, Row) -> Value { return from.file("sys/class/dmi/id/product_name"); }},
    Setting{"kernel", Sameness::equal, "kernel",
            [](Source from, Row) -> Value { return from.file("proc/sys/kernel/osrelease"); }},
    Setting{"libibverbs", Sameness::equal, "libibverbs",
            [](Source from, Row setting) { return library_version(from, setting.name); }},
    Setting{"libfabric", Sameness::equal, "libfabric",
            [](Source from, Row setting) { return library_version(from, setting.name); }},
    Setting{"gpu_driver", Sameness::equal, "GPU driver",
            [](Source from, Row) -> Value { return from.file("sys/module/nvidia/version"); }},
    Setting{"peer_memory", Sameness::equal, "GPU peer memory module", peer_memory_module, lacks_it,
            "Load the module that the others have. Without it, data may pass through the host's memory."},
    Setting{"memlock", Sameness::equal, "locked memory limit", [](Source from, Row) { return from.memlock; },
            locks_too_little,
            "Raise the limit for whatever starts jobs there, such as with LimitMEMLOCK in slurmd's unit.",
            true},
    Setting{"huge_pages", Sameness::free, "huge pages",
            [](Source from, Row) -> Value { return from.file("proc/sys/vm/nr_hugepages"); }, nullptr, "",
            true},
    Setting{"shared_namespaces", Sameness::equal, "ib_core's netns_mode",
            [](Source from, Row) -> Value { return from.file("sys/module/ib_core/parameters/netns_mode"); }},
    nccl_row("NCCL_IB_DISABLE", any_difference),
    nccl_row("NCCL_NET", any_difference),
    nccl_row("NCCL_IB_HCA", any_difference),
    nccl_row("NCCL_IB_GID_INDEX", any_difference),
    nccl_row("NCCL_IB_TC", any_difference),
    nccl_row("NCCL_IB_SL", any_difference),
    nccl_row("NCCL_IB_PKEY", any_difference),
    nccl_row("NCCL_IB_TIMEOUT", nullptr),
    nccl_row("NCCL_SOCKET_IFNAME", nullptr),
};

// Nobody has set up a port that is not in use, so most of its settings mean nothing.

std::optional<EthernetLink> active_ethernet(Source from) {
  const HostPort& port = *from.port;
  return port.active() && port.ethernet ? std::optional(port.ethernet->combined()) : std::nullopt;
}

std::optional<std::string> device_file(Source from, std::string_view name) {
  return from.file(fmt::format("sys/class/infiniband/{}/{}", from.device->name, name));
}

/// Of the first physical port under it.
std::optional<std::string> link_file(Source from, std::string_view name) {
  const HostPort& port = *from.port;
  if (!port.active() || !port.ethernet || port.ethernet->links.empty()) return std::nullopt;
  return from.file(fmt::format("sys/class/net/{}/{}", port.ethernet->links[0].netdev, name));
}

/// The first that a router would pass on. IPv4 comes before IPv6, as it does for NCCL.
const GidEntry* data_gid(const HostPort& port) {
  if (!port.active() || !port.is_roce() || !port.gids) return nullptr;
  const GidEntry* best = nullptr;
  for (const GidEntry& gid : *port.gids) {
    if (gid.is_link_local() || gid.roce_version() == 1U) continue;
    if (best == nullptr || (gid.is_ipv4() && !best->is_ipv4())) best = &gid;
  }
  return best;
}

Value address_family(Source from, Row /*setting*/) {
  if (const GidEntry* gid = data_gid(*from.port)) return gid->is_ipv4() ? "IPv4" : "IPv6";
  // Only the active member of a bond has its addresses.
  return from.port->has_address == false && !from.port->bond ? "none" : Value();
}

Value subnet_of_port(Source from, Row /*setting*/) {
  const HostPort& port = *from.port;
  if (port.is_infiniband() && port.active() && port.sm_lid && port.gids && !port.gids->empty()) {
    return fmt::format("{} of the manager at LID {}", port.gids->front().prefix_text(), *port.sm_lid);
  }
  const GidEntry* gid = data_gid(port);
  const Subnet* narrowest = nullptr;
  for (const Subnet& subnet : port.subnets) {
    if (gid != nullptr && subnet.range.contains(gid->bytes) &&
        (narrowest == nullptr || subnet.range.bits > narrowest->range.bits))
      narrowest = &subnet;
  }
  return narrowest != nullptr ? narrowest->text : Value();
}

Value link_pause(Source from, Row /*setting*/) {
  const auto link = active_ethernet(from);
  if (!link || !link->sends_link_pause || !link->obeys_link_pause) return {};
  const auto word = [](bool is_on) { return is_on ? "on" : "off"; };
  return fmt::format("rx {} tx {}", word(link->obeys_link_pause == true),
                     word(link->sends_link_pause == true));
}

/// The entries that depart from the standard, in which a priority has eight DSCPs in a row.
Value dscp_map(Source from, Row /*setting*/) {
  const auto link = active_ethernet(from);
  if (!link || !link->dscp_priorities) return {};
  constexpr unsigned dscps_per_priority = 8;
  std::vector<std::string> entries;
  for (const auto& [dscp, priority] : *link->dscp_priorities) {
    if (priority != dscp / dscps_per_priority) entries.push_back(fmt::format("{}:{}", dscp, priority));
  }
  return link->dscp_priorities->empty() ? "none" : entries.empty() ? "standard" : join(entries, ",");
}

/// Those on which the adapter both sends notices of congestion and heeds them. Only NVIDIA's driver tells.
Value ecn_priorities(Source from, Row /*setting*/) {
  unsigned bits = 0;
  for (unsigned priority = 0; priority < ethernet_priorities; ++priority) {
    const auto sends = link_file(from, fmt::format("ecn/roce_np/enable/{}", priority));
    const auto heeds = sends ? link_file(from, fmt::format("ecn/roce_rp/enable/{}", priority)) : std::nullopt;
    if (!heeds) return {};
    if (sends == "1" && heeds == "1") bits |= 1U << priority;
  }
  return priorities_text(static_cast<uint8_t>(bits));
}

/// The file is empty if none is set, and may go on with classes for single addresses.
Value forced_traffic_class(Source from, Row /*setting*/) {
  constexpr std::string_view mark = "Global tclass=";
  const auto text = active_ethernet(from)
                        ? device_file(from, fmt::format("tc/{}/traffic_class", from.port->number))
                        : std::nullopt;
  if (!text) return {};
  return text->starts_with(mark) ? text->substr(mark.size(), text->find('\n') - mark.size()) : "none";
}

Value first_pkey(Source from, Row /*setting*/) {
  const HostPort& port = *from.port;
  return port.active() && port.is_infiniband()
             ? device_file(from, fmt::format("ports/{}/pkeys/0", port.number))
             : std::nullopt;
}

Value ipoib_mode(Source from, Row /*setting*/) {
  const HostPort& port = *from.port;
  if (!port.active() || !port.is_infiniband() || !port.netdev) return {};
  return from.file(fmt::format("sys/class/net/{}/mode", *port.netdev));
}

Value bond_mode(Source from, Row /*setting*/) {
  const HostPort& port = *from.port;
  if (!port.active() || !port.is_ethernet() || !port.ethernet || !port.ethernet->mtu) return {};
  if (!port.bond) return "none";
  const auto mode = from.file(fmt::format("sys/class/net/{}/bonding/mode", port.bond->name));
  return mode ? mode->substr(0, mode->find(' ')) : Value();
}

constexpr std::array port_table{
    Setting{"slot", Sameness::hardware, "PCI address",
            // A hypervisor makes up another address for each guest.
            [](Source from, Row) -> Value {
              return from.device->in_guest ? std::nullopt : from.device->pci_address;
            }},
    Setting{"driver", Sameness::hardware, "driver",
            [](Source from, Row) -> Value { return from.device->driver; }},
    Setting{"chip", Sameness::equal, "chip",
            [](Source from, Row) -> Value {
              return from.device->model ? from.device->model : from.device->pci_id;
            }},
    Setting{.name = "board",
            .label = "board",
            .read = [](Source from, Row) -> Value { return from.device->board; },
            .within = "chip"},
    Setting{.name = "device",
            .label = "adapter name",
            .read = [](Source from, Row) -> Value { return from.device->name; },
            .harms = any_difference,
            .advice =
                "A job that names its adapters, as with NCCL_IB_HCA, gets the wrong ones there. Compare the "
                "slots of the cards and the udev rules with another host's.",
            .is_numbering = true},
    Setting{.name = "netdev",
            .label = "interface name",
            .read = [](Source from, Row) -> Value { return from.port->netdev; },
            .within = "link_layer",
            .is_numbering = true},
    Setting{"guid", Sameness::free, "GUID",
            [](Source from, Row) -> Value { return guid_text(from.device->guid); }},
    Setting{"lid", Sameness::free, "LID", [](Source from, Row) -> Value { return from.port->lid; }, nullptr,
            "", true},
    Setting{.name = "firmware",
            .label = "firmware",
            .read = [](Source from, Row) -> Value { return from.device->firmware; },
            .advice = "Put the same firmware on all of them. A new one runs only after a reset or reboot.",
            .within = "board",
            .overrules = "firmware_mismatch"},
    Setting{
        .name = "driver_version",
        .label = "driver version",
        .read = [](Source from, Row) -> Value { return device_file(from, "device/driver/module/version"); },
        .within = "driver"},
    Setting{.name = "numa_node",
            .label = "NUMA node",
            .read = [](Source from, Row) -> Value { return from.device->numa_node; },
            .advice = "Compare the BIOS settings for NUMA, and the slots of the cards, with another host's.",
            .is_number = true},
    Setting{.name = "pcie",
            .label = "PCIe",
            .read = [](Source from,
                       Row) { return from.device->pcie.gbps() ? to_string(from.device->pcie) : Value(); },
            .harms = is_less,
            .advice = "Reseat the card and its riser, and compare the BIOS settings with another host's.",
            .within = "chip",
            .told_better_by = "pcie_degraded pcie_slot_limit"},
    Setting{.name = "iommu",
            .label = "IOMMU mode",
            .read = [](Source from, Row) -> Value { return device_file(from, "device/iommu_group/type"); },
            .advice = "Compare the kernel's command line and the BIOS settings with another host's.",
            .told_better_by = "iommu_translates"},
    Setting{"link_layer", Sameness::equal, "link layer",
            [](Source from, Row) -> Value { return from.port->link_layer; }, any_difference,
            "Set the port's type as on the others, with mlxconfig on NVIDIA's adapters, and reboot."},
    Setting{.name = "state",
            .label = "port state",
            .read = [](Source from, Row) -> Value {
              return !from.port->state_code
                         ? Value()
                         : to_string(from.port->active() ? PortState::active : from.port->state());
            },
            .harms = [](std::string_view, std::string_view usual) { return usual == "active"; },
            .advice = "Check the port's cable, its switch port, and that its interface is set up.",
            .within = "link_layer",
            .told_better_by = "port_down port_disabled no_subnet_manager"},
    Setting{.name = "gbps",
            .label = "rate in Gb/s",
            .read = [](Source from, Row) -> Value {
              return from.port->active() && from.port->rate_trust == RateTrust::exact ? from.port->gbps()
                                                                                      : std::nullopt;
            },
            .harms = is_less,
            .advice = "Reseat or replace the cable, and check the speed that its switch port is set to.",
            .is_number = true,
            .within = "link_layer",
            .told_better_by = "slow_port slower_than_peers bond_degraded"},
    Setting{.name = "mtu",
            .label = "MTU",
            .read = [](Source from, Row) -> Value {
              return active_ethernet(from) ? from.port->ethernet.value_or(Ethernet()).mtu : std::nullopt;
            },
            .harms =
                [](std::string_view value, std::string_view usual) {
                  return roce_mtu(parse_integer<unsigned>(value)) != roce_mtu(parse_integer<unsigned>(usual));
                },
            .advice =
                "Give all hosts the same MTU, once their switch ports allow it. Connections between unequal "
                "ones use smaller packets, or fail.",
            .is_number = true,
            .overrules = "mtu_mismatch"},
    Setting{.name = "pfc",
            .label = "PFC priorities",
            .read =
                [](Source from, Row) {
                  const auto pfc = active_ethernet(from).value_or(EthernetLink()).pfc;
                  return pfc ? priorities_text(*pfc) : Value();
                },
            .harms = any_difference,
            .advice = "Give all hosts the same PFC settings. They must match their switch ports'.",
            .overrules = "pfc_mismatch"},
    Setting{"link_pause", Sameness::equal, "link pauses", link_pause, any_difference,
            "Set them alike with ethtool --pause. They must match the switch ports'."},
    Setting{
        "dscp_map", Sameness::equal, "DSCP map", dscp_map, any_difference,
        "Compare 'dcb app show' with another host's. With another map, RDMA may miss its lossless priority."},
    Setting{"ecn", Sameness::equal, "ECN priorities", ecn_priorities, any_difference},
    Setting{"cnp_dscp", Sameness::equal, "DSCP of congestion notices",
            [](Source from, Row) -> Value { return link_file(from, "ecn/roce_np/cnp_dscp"); }, any_difference,
            "", true},
    Setting{"traffic_class", Sameness::equal, "forced traffic class", forced_traffic_class, any_difference},
    Setting{"fec", Sameness::equal, "FEC",
            [](Source from, Row) -> Value { return active_ethernet(from).value_or(EthernetLink()).fec; }},
    Setting{"bond_mode", Sameness::equal, "bond mode", bond_mode, any_difference},
    Setting{.name = "address_family",
            .label = "IP address",
            .read = address_family,
            .harms = any_difference,
            .advice = "Look in the log of the host's network service, or of the DHCP server.",
            .told_better_by = "no_address"},
    Setting{
        .name = "gid_index",
        .label = "GID index",
        .read = [](Source from,
                   Row) { return data_gid(*from.port) != nullptr ? data_gid(*from.port)->index : Value(); },
        .harms = any_difference,
        .advice =
            "A job with a fixed NCCL_IB_GID_INDEX fails there. Leave that variable unset with NCCL 2.21 "
            "or later, or see 'rdmastat gids' for the address that has taken the usual index.",
        .is_number = true,
        .within = "address_family"},
    Setting{"address", Sameness::unique, "address",
            [](Source from, Row) {
              return data_gid(*from.port) != nullptr ? data_gid(*from.port)->short_text : Value();
            }},
    Setting{"subnet", Sameness::by_rail, "subnet", subnet_of_port},
    Setting{"pkey", Sameness::equal, "first P_Key", first_pkey, any_difference,
            "Check the port's membership in the subnet manager's partitions. NCCL uses the first P_Key by "
            "default."},
    Setting{"ipoib_mode", Sameness::equal, "IPoIB mode", ipoib_mode},
};

}  // namespace

std::span<const Setting> host_settings() {
  return host_table;
}

std::span<const Setting> port_settings() {
  return port_table;
}

size_t setting_index(std::span<const Setting> table, std::string_view name) {
  return static_cast<size_t>(std::ranges::find(table, name, &Setting::name) - table.begin());
}

Value typed_value(const Setting& setting, std::string_view text) {
  if (text.empty()) return {};
  if (!setting.is_number) return text;
  if (const auto whole = parse_integer(text)) return whole;
  const auto real = parse_real(text);
  return real ? Value(real) : Value(text);
}

}  // namespace rdmakit
