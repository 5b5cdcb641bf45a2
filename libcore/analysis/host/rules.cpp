#include "analysis/host/rules.hpp"

#include <array>

namespace rdmakit {
namespace {

using Kind = FindingKind;

constexpr std::string_view look_for_adapter =
    "Look for the adapter with lspci, and for its driver's errors in the kernel log.";
constexpr std::string_view check_cable_rate =
    "Reseat the cable, and check that it and the switch port are made for the full rate.";

constexpr auto host_rule_table = std::to_array<Rule>({
    {"port_silent", Kind::unreachable, "A port's state cannot be read. It is critical.",
     "The adapter's firmware may have stopped answering.",
     "Look in the kernel log for firmware errors; the adapter may need a reset."},
    {"device_absent", Kind::missing,
     "A device or port that is named on the command line is not there. It is critical.",
     "Jobs that ask for it fail, or fall back to a slower network.", look_for_adapter},
    {"too_few_ports", Kind::missing,
     "Fewer data ports are active than --expect-ports asks for. It is critical. Only those that meet "
     "--link-layer and "
     "--expect-rate count.",
     "A job that spans hosts runs at the pace of the one with the fewest ports.",
     "Repair the ports that do not count. If an adapter is gone, look for it with lspci and in the kernel "
     "log."},
    {"no_rdma_device", Kind::missing,
     "An InfiniBand, Omni-Path, EFA or ConnectX adapter is on the PCI bus and has no RDMA device. It is "
     "critical, or a warning for ConnectX Ethernet.",
     "Its driver is missing or has failed, so no application can use it.",
     "Look for its PCI address in the kernel log. If it is unused, --exclude that address."},
    {"adapter_gone", Kind::missing,
     "With --state: an adapter that the last check saw is gone. It is critical.",
     "It has fallen off the PCI bus, or its driver has given up on it.", look_for_adapter},
    {"port_down", Kind::physical,
     "A data port has no link. It is critical, or info if the host meets --expect-ports without it.",
     "The port carries no traffic. A port that was never cabled looks just the same.",
     "Check the cable and the switch port. If it is unused, --exclude it, or leave it out of the count of "
     "--expect-ports."},
    {"port_disabled", Kind::config,
     "An InfiniBand port is disabled. It is critical, or info if the host meets --expect-ports without it.",
     "Somebody has turned it off, or the adapter has, to protect itself from a bad transceiver.",
     "Look in the kernel log for a transceiver fault, or enable the port. If it is unused, --exclude it."},
    {"no_subnet_manager", Kind::config,
     "A port has a link, but no subnet manager has activated it. It is critical.",
     "A port carries no traffic until the subnet manager has given it an address.",
     "Check that a subnet manager is running, and look in its log for this port."},
    {"slow_port", Kind::degraded,
     "An active data port is slower than --expect-rate, and is not on the front-end network. It is critical.",
     "A job that spans hosts runs at the pace of its slowest link.", check_cable_rate},
    {"slower_than_peers", Kind::degraded,
     "A port is slower than a port of an identical adapter with the same link layer.",
     "Its link has probably lost lanes, or has come up at a lower speed.", check_cable_rate},
    {"front_end", Kind::degraded,
     "An Ethernet port is slower than --expect-rate, and so are all identical adapters, while InfiniBand "
     "ports or another model reach that rate. It is info.",
     "It is assumed to be on the front-end network, for logins and storage, which is slower by design.",
     "Nothing, unless jobs are meant to use it. Then check it by name, with its own --expect-rate."},
    {"rate_unknown", Kind::degraded,
     "A port's rate is unknown, so --expect-rate cannot be checked. It is info if the driver never reports "
     "the true rate.",
     "The port may be slow without anybody noticing.",
     "Compare with ethtool or the switch's view of the port, and look in the kernel log for firmware "
     "errors."},
    {"pcie_degraded", Kind::degraded,
     "A PCIe link between an adapter and the processor is slower or narrower than both of its ends can do.",
     "All of the adapter's traffic crosses that link.",
     "Reseat the card and its riser, and check the slot's lanes and generation in the BIOS."},
    {"pcie_slot_limit", Kind::degraded,
     "An adapter's slot, or a PCIe link above it, offers less than the adapter can use. It is info.",
     "Nothing is broken, but the port may not reach its full rate.",
     "Nothing, if the server was built that way. Otherwise move the adapter to a faster slot."},
    {"bond_degraded", Kind::degraded,
     "A member of a port's bond has no link, or LACP has left it out. A bond with only one member is info.",
     "The RDMA port stays active, with less bandwidth or no spare link.",
     "Check the member's cable and switch port, and that the switch has it in the same LACP group."},
    {"ipoib_down", Kind::config,
     "An active port's IPoIB interface is down while others are up. It is info if nobody has configured it, "
     "or if it is down on most adapters of that model.",
     "Whatever connects by IP address, such as storage and the RDMA connection manager, cannot use the port.",
     "Check the interface's configuration, and look in the kernel log for a failed multicast join."},
    {"firmware_unexpected", Kind::config,
     "An adapter's firmware does not match --expect-firmware. It is critical, a warning if the firmware is "
     "unknown, or info if the adapters that do match have another kind of chip.",
     "The host has missed an update, or has not been restarted since.",
     "Install the expected firmware. A new one runs only after a reset or reboot."},
    {"firmware_mismatch", Kind::config, "An adapter's firmware differs from that of most identical adapters.",
     "An update has missed it, so it may behave differently.",
     "Put the same firmware on all of them. A new one runs only after a reset or reboot."},
    {"counter_stuck", Kind::saturated,
     "A counter has stopped at its largest value. It is info unless it counts errors.",
     "New errors go unseen until it is cleared.",
     "Clear the port's counters with ibfabricerr reset, then see whether they rise again."},
    {"bit_errors", Kind::physical,
     "With --state: a counter of damaged data or of adapter failures rose since the last check. It is graded "
     "like the fabric's bit_errors.",
     "Damaged packets are sent again, which stalls jobs, and the link may fail outright.",
     "Follow the finding's advice, which is that of the counter that rose most."},
    {"link_flap", Kind::flap,
     "With --state: a link went down since the last check. It is critical from three times, and info on a "
     "virtual function.",
     "Each time, the connections on the port stall or break.",
     "If nobody rebooted or replugged either end, reseat or replace the cable."},
    {"discards", Kind::discard,
     "With --state: a counter of dropped packets or failed requests rose since the last check.",
     "Lost packets are sent again after a timeout, which stalls jobs.",
     "Follow the finding's advice, which is that of the counter that rose most."},
    {"config_errors", Kind::config,
     "With --state: a counter of packets that violated a setting, such as a partition, rose since the last "
     "check.",
     "The two ends disagree, so some traffic never arrives.",
     "Follow the finding's advice, which is that of the counter that rose most."},
    {"mtu_mismatch", Kind::config,
     "A RoCE port's MTU differs from that of most identical ports. It is info unless this is the only port "
     "with a smaller RDMA payload.",
     "Its connections use smaller packets, and a program that assumes the larger ones fails.",
     "If it is on the same network as the others, give it their MTU, once its switch port allows that."},
    {"pfc_mismatch", Kind::config,
     "A RoCE port has PFC on other priorities than most identical ports. It is info unless this is the only "
     "port that lacks one, or it differs from the rest of its bond.",
     "Without PFC the port drops packets under load, and RDMA recovers slowly from that.",
     "If it is on the same network as the others, give it their PFC settings. They must match its switch "
     "port's."},
    {"pause_storm", Kind::congestion,
     "With --state: the adapter counted a pause storm, or this host paused a priority for 95% of the time "
     "since "
     "the last check. It is critical, or a warning if the adapter only warned of a storm.",
     "Nothing moves on that priority, and the pauses spread from switch to switch to other hosts.",
     "Look in this host's kernel log for PCIe, IOMMU and firmware errors."},
    {"slow_host", Kind::congestion,
     "With --state: a port paused its switch for a quarter of the time since the last check. From 5% it is "
     "info.",
     "This host takes data more slowly than it arrives, and the switch holds up other traffic meanwhile.",
     "Check the adapter's PCIe link, and that the application uses memory and GPUs near the adapter."},
    {"slow_network", Kind::congestion,
     "With --state: the switch paused a port for a quarter of the time since the last check. From 5% it is "
     "info, and from 95% critical.",
     "The network cannot pass this host's data on, so its jobs wait. The cause is not on this host.",
     "Look for a host with the finding slow_host, and check that the switches mark with ECN before they "
     "pause."},
    {"lossless_discards", Kind::discard,
     "With --state: a port dropped packets of a priority that has PFC. It is info if the driver does not "
     "report the priority, or if the port pauses its whole link instead.",
     "PFC should prevent every such drop, and RDMA recovers slowly from one.",
     "Check that the switch port has PFC on the same priority, and that the adapter's buffer suits the "
     "cable's length."},
    {"crc_failures", Kind::physical,
     "With --state: an Ethernet port received frames with a bad checksum. It is graded like bit_errors, so a "
     "few are only info.",
     "Damaged packets are sent again, which stalls jobs.",
     "Look at the switch's counters for where the damage starts. If it starts here, reseat and clean the "
     "cable."},
    {"fec_errors", Kind::physical,
     "With --state: an Ethernet link had errors that forward error correction could not repair. It is graded "
     "like bit_errors, so a few are only info.",
     "Damaged packets are sent again, which stalls jobs, and the link may fail outright.",
     "Reseat and clean both ends of the cable; if it goes on, replace it."},
});
static_assert(host_rule_table.size() == static_cast<size_t>(HostRule::fec_errors) + 1);

}  // namespace

std::span<const Rule* const> host_rules() {
  static constexpr auto rules = rule_pointers(host_rule_table);
  return rules;
}

const Rule& describe(HostRule rule) {
  return host_rule_table[static_cast<size_t>(rule)];
}

HostRule rule_of(const HostFinding& finding) {
  return static_cast<HostRule>(finding.rule - host_rule_table.data());
}

HostFinding host_finding(HostRule rule, Severity severity, const HostEnd& at,
                         std::vector<HostReading> readings) {
  return host_finding(describe(rule), severity, at, std::move(readings));
}

HostFinding host_finding(const Rule& rule, Severity severity, const HostEnd& at,
                         std::vector<HostReading> readings) {
  HostFinding finding{&rule, severity, {at}};
  for (HostReading& reading : readings)
    finding.measurements.push_back(
        {at, std::move(reading.name), std::move(reading.value), std::move(reading.limit)});
  return finding;
}

}  // namespace rdmakit
